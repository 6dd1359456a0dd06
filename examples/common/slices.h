#pragma once

#include <algorithm>

#include "hostcore/chip.h"
#include "kernel_operator.h"

// What the kernels that work on a flat array have in common.
namespace examples {

struct SliceTiling {
  uint32_t blockDim;
  uint32_t tileLength;
  uint64_t length;
  uint64_t coreLength;  // the last core has what is left
};

// Host side. Slices start on multiples of 256 elements, so only the array's end is ragged.
inline SliceTiling TileSlices(uint64_t length, uint32_t tileLength, const hostcore::Chip& chip) {
  const uint64_t pieces = std::max<uint64_t>((length + 255) / 256, 1);
  const uint64_t piecesPerCore = (pieces - 1) / chip.vector_cores + 1;
  return {static_cast<uint32_t>((pieces - 1) / piecesPerCore + 1), tileLength, length,
          piecesPerCore * 256};
}

// Calls kernel.Process(offset, count) for each of this core's tiles.
template <class Kernel>
__aicore__ inline void ProcessSlice(Kernel& kernel, const SliceTiling& tiling) {
  const uint64_t begin = AscendC::GetBlockIdx() * tiling.coreLength;
  const uint64_t end = std::min(begin + tiling.coreLength, tiling.length);
  for (uint64_t at = begin; at < end; at += tiling.tileLength) {
    kernel.Process(at, static_cast<uint32_t>(std::min<uint64_t>(tiling.tileLength, end - at)));
  }
}

template <class T>
__aicore__ inline void Load(const AscendC::LocalTensor<T>& to, const AscendC::GlobalTensor<T>& from,
                            uint32_t count) {
  const uint32_t bytes = count * sizeof(T);
  if (bytes % 32 == 0) {
    AscendC::DataCopy(to, from, count);
  } else {
    AscendC::DataCopyPad(to, from, AscendC::DataCopyExtParams{1, bytes, 0, 0, 0}, {});
  }
}

template <class T>
__aicore__ inline void Store(const AscendC::GlobalTensor<T>& to,
                             const AscendC::LocalTensor<T>& from, uint32_t count) {
  const uint32_t bytes = count * sizeof(T);
  if (bytes % 32 == 0) {
    AscendC::DataCopy(to, from, count);
  } else {
    AscendC::DataCopyPad(to, from, AscendC::DataCopyExtParams{1, bytes, 0, 0, 0});
  }
}

}  // namespace examples
