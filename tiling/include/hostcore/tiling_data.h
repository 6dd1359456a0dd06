#pragma once

#include <cstdint>

namespace hostcore {

// How an element-wise kernel's tensor is cut among cores and then into tiles, byte-compatible with
// kernels written for the NPU. All but the tile numbers and tailBlockNum count elements.
//
// The first tailBlockNum cores are big: they take one 32-byte block more than the rest.
struct TilingData {
  std::uint32_t smallCoreDataNum;
  std::uint32_t bigCoreDataNum;
  std::uint32_t finalBigTileNum;
  std::uint32_t finalSmallTileNum;
  std::uint32_t tileDataNum;
  std::uint32_t smallTailDataNum;
  std::uint32_t bigTailDataNum;
  std::uint32_t tailBlockNum;

  bool operator==(const TilingData&) const = default;
};

// One core's part of the tensor, in elements.
struct Share {
  std::uint64_t offset;
  std::uint64_t length;
  std::uint32_t tiles;
  std::uint32_t last_tile;
};

// The shares cover the length rounded up to whole blocks: 660 halves on 4 cores become 176, 176,
// 160 and 160. So the last one can reach past the tensor; Tail says what to do about it.
constexpr Share share_of(const TilingData& data, std::uint32_t core) {
  const bool big = core < data.tailBlockNum;
  const std::uint64_t big_before = big ? core : data.tailBlockNum;
  const std::uint64_t offset =
      big_before * data.bigCoreDataNum + (core - big_before) * data.smallCoreDataNum;
  return big ? Share{offset, data.bigCoreDataNum, data.finalBigTileNum, data.bigTailDataNum}
             : Share{offset, data.smallCoreDataNum, data.finalSmallTileNum, data.smallTailDataNum};
}

// How a kernel treats a tensor that ends inside a block.
enum class Tail : std::uint32_t {
  Exact,    // the last copy moves only the valid bytes, with DataCopyPad
  Padded,   // the buffers really are allocated to the rounded length
  StepBack  // the last block moves back to end at the last element; for chips without DataCopyPad
};

}  // namespace hostcore
