#pragma once

#include <algorithm>
#include <string>

#include "hostcore/chip.h"
#include "hostcore/input_error.h"
#include "kernel_operator.h"

// What the kernels that work on a matrix row by row have in common.
namespace examples {

struct RowTiling {
  uint32_t blockDim;
  uint32_t rows;
  uint32_t columns;
  uint32_t pitch;  // elements from row to row in UB, where each row starts on a 32-byte block
  uint32_t rowsPerCore;
  uint32_t rowsPerTile;
};

// Host side. `ubPerColumn` is the UB that one element of a tile takes, over all buffers.
inline RowTiling TileRows(uint32_t rows, uint32_t columns, uint32_t elementBytes,
                          uint32_t ubPerColumn, const hostcore::Chip& chip) {
  constexpr uint32_t kTileElements = 4096;
  constexpr uint32_t kSmallBuffers = 2048;
  const uint32_t perBlock = 32 / elementBytes;
  const uint32_t room = chip.usable_ub_bytes() - std::min(chip.usable_ub_bytes(), kSmallBuffers);
  const uint32_t longest = room / ubPerColumn / perBlock * perBlock;
  if (rows == 0 || columns == 0 || columns > longest) {
    throw hostcore::InputError("the kernel takes at least one row, of 1 to " +
                               std::to_string(longest) + " elements");
  }
  const uint32_t pitch = (columns + perBlock - 1) / perBlock * perBlock;
  const uint32_t rowsPerCore = (rows - 1) / chip.vector_cores + 1;
  const uint32_t rowsPerTile =
      std::clamp(std::min(kTileElements, longest) / pitch, 1U, rowsPerCore);
  return {(rows - 1) / rowsPerCore + 1, rows, columns, pitch, rowsPerCore, rowsPerTile};
}

// Takes each of this core's tiles through the kernel's three stages.
template <class Kernel>
__aicore__ inline void ProcessTiles(Kernel& kernel, const RowTiling& tiling) {
  const uint32_t first = AscendC::GetBlockIdx() * tiling.rowsPerCore;
  const uint32_t mine = std::min(tiling.rowsPerCore, tiling.rows - first);
  for (uint32_t done = 0; done < mine; done += tiling.rowsPerTile) {
    const uint32_t rows = std::min(tiling.rowsPerTile, mine - done);
    kernel.CopyIn(first + done, rows);
    kernel.Compute(rows);
    kernel.CopyOut(first + done, rows);
  }
}

template <class T>
__aicore__ inline AscendC::DataCopyExtParams RowBursts(uint32_t rows, const RowTiling& tiling) {
  return {static_cast<uint16_t>(rows), static_cast<uint32_t>(tiling.columns * sizeof(T)), 0, 0, 0};
}

// Both take the whole matrix in GM. In UB, each row is padded to whole blocks.
template <class T>
__aicore__ inline void LoadRows(const AscendC::LocalTensor<T>& to,
                                const AscendC::GlobalTensor<T>& from, uint64_t first, uint32_t rows,
                                const RowTiling& tiling) {
  if (tiling.columns * sizeof(T) % 32 == 0) {
    AscendC::DataCopy(to, from[first * tiling.columns], rows * tiling.columns);
  } else {
    AscendC::DataCopyPad(to, from[first * tiling.columns], RowBursts<T>(rows, tiling), {});
  }
}

template <class T>
__aicore__ inline void StoreRows(const AscendC::GlobalTensor<T>& to,
                                 const AscendC::LocalTensor<T>& from, uint64_t first, uint32_t rows,
                                 const RowTiling& tiling) {
  if (tiling.columns * sizeof(T) % 32 == 0) {
    AscendC::DataCopy(to[first * tiling.columns], from, rows * tiling.columns);
  } else {
    AscendC::DataCopyPad(to[first * tiling.columns], from, RowBursts<T>(rows, tiling));
  }
}

// Makes one pipe wait for all that another has been given so far.
template <AscendC::HardEvent event>
__aicore__ inline void Sync() {
  const AscendC::TEventID id = GetTPipePtr()->FetchEventID(event);
  AscendC::SetFlag<event>(id);
  AscendC::WaitFlag<event>(id);
}

// Reads a value that a vector instruction has just written.
__aicore__ inline float ReadResult(const AscendC::LocalTensor<float>& result) {
  Sync<AscendC::HardEvent::V_S>();
  const float value = result.GetValue(0);
  Sync<AscendC::HardEvent::S_V>();
  return value;
}

// The row as floats: itself, or else a copy in `spare`.
template <class T>
__aicore__ inline AscendC::LocalTensor<float> AsFloats(const AscendC::LocalTensor<T>& row,
                                                       const AscendC::LocalTensor<float>& spare,
                                                       uint32_t count) {
  if constexpr (std::is_same_v<T, float>) {
    return row;
  } else {
    AscendC::Cast(spare, row, AscendC::RoundMode::CAST_NONE, count);
    AscendC::PipeBarrier<PIPE_V>();
    return spare;
  }
}

// The queues and copies of a kernel that makes each row of y from the same row of x. A kernel adds
// ComputeRow(y, x).
template <class T, class Kernel>
class RowKernel {
 public:
  __aicore__ RowKernel(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, const RowTiling& given)
      : tiling(given) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    pipe.InitBuffer(xQueue, 2, tiling.rowsPerTile * tiling.pitch * sizeof(T));
    pipe.InitBuffer(yQueue, 2, tiling.rowsPerTile * tiling.pitch * sizeof(T));
    pipe.InitBuffer(rowBuffer, tiling.pitch * sizeof(float));
    pipe.InitBuffer(workBuffer, (tiling.pitch / 64 + 1) * 2 * sizeof(float));
    pipe.InitBuffer(resultBuffer, 32);
  }

  __aicore__ void CopyIn(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
    LoadRows(x, xGm, first, rows, tiling);
    xQueue.EnQue(x);
  }

  __aicore__ void Compute(uint32_t rows) {
    AscendC::LocalTensor<T> x = xQueue.DeQue<T>();
    AscendC::LocalTensor<T> y = yQueue.AllocTensor<T>();
    for (uint32_t i = 0; i < rows; ++i) {
      static_cast<Kernel*>(this)->ComputeRow(y[i * tiling.pitch], x[i * tiling.pitch]);
      AscendC::PipeBarrier<PIPE_V>();
    }
    yQueue.EnQue(y);
    xQueue.FreeTensor(x);
  }

  __aicore__ void CopyOut(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<T> y = yQueue.DeQue<T>();
    StoreRows(yGm, y, first, rows, tiling);
    yQueue.FreeTensor(y);
  }

 protected:
  RowTiling tiling;
  // Floats: a row, and a reduction's work tensor and result.
  AscendC::TBuf<AscendC::TPosition::VECCALC> rowBuffer, workBuffer, resultBuffer;

 private:
  AscendC::GlobalTensor<T> xGm, yGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> yQueue;
};

}  // namespace examples
