#pragma once

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "hostcore/blocks.h"
#include "hostcore/input_error.h"
#include "hostcore/tensor_shape.h"

// How the high-level calls' host functions read a shape, and the scratch sizes that they give.
namespace hostcore::host_tiling {

// All dimensions but the last count as rows.
struct RowShape {
  std::uint32_t rows;
  std::uint32_t columns;
};

inline bool is_countable(const ge::Shape& shape) {
  return shape.GetDimNum() != 0 && shape.GetShapeSize() > 0 && shape.GetShapeSize() <= UINT32_MAX;
}

inline bool is_float_size(std::uint32_t bytes) { return bytes == 2 || bytes == 4; }

inline RowShape rows_of(const char* api, const ge::Shape& shape, std::uint32_t type_size = 4) {
  if (!is_countable(shape)) {
    throw InputError(message("{} needs a shape of 1 to {} elements", api, UINT32_MAX));
  }
  if (type_size != 1 && !is_float_size(type_size) && type_size != 8) {
    throw InputError(message("{}'s element size is {}, not 1, 2, 4 or 8 bytes", api, type_size));
  }
  const std::int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  return {static_cast<std::uint32_t>(shape.GetShapeSize() / columns),
          static_cast<std::uint32_t>(columns)};
}

inline std::uint32_t whole_blocks(std::uint64_t bytes) {
  return static_cast<std::uint32_t>(
      std::min(round_up(std::max<std::uint64_t>(bytes, 1), kBlockBytes),
               round_down(UINT32_MAX, kBlockBytes)));
}

inline std::uint32_t row_scratch(RowShape shape) {
  return whole_blocks(std::uint64_t{shape.columns} * sizeof(float));
}

// From one row of floats to all of them.
inline void scratch_range(RowShape shape, std::uint32_t& most, std::uint32_t& least) {
  least = row_scratch(shape);
  most = whole_blocks(std::uint64_t{least} * shape.rows);
}

// For calls that only move data: a repeat for each of sixteen rows at most.
inline void staging_range(RowShape shape, std::uint32_t& most, std::uint32_t& least) {
  least = kRepeatBytes;
  most = least * std::min(shape.rows, 16U);
}

}  // namespace hostcore::host_tiling
