#pragma once

#include "hostcore/detail/reduce.h"
#include "ops/call.h"
#include "ops/vector/reducer.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {

using detail::Matrix;

// Bytes from a matrix's start to the end of its last row's data.
inline std::uint64_t reach_of(Matrix shape, std::uint32_t element_bytes) {
  if (shape.rows == 0 || shape.columns == 0) return 0;
  const LaneMask bytes = (LaneMask{shape.rows - 1} * shape.pitch + shape.columns) * element_bytes;
  return static_cast<std::uint64_t>(std::min<LaneMask>(bytes, INT64_MAX / 2));
}

inline Extent row_extent(Local tensor, Matrix shape, std::uint32_t row, std::uint32_t size) {
  return Extent::of(tensor, row * shape.pitch * size, std::uint64_t{shape.columns} * size,
                    size * 8);
}

// The cost of `passes` instructions over the matrix as floats.
inline std::uint64_t repeats_over(Matrix shape, std::uint32_t passes) {
  return shape.rows * divide_up(shape.columns * sizeof(float), kRepeatBytes) * passes;
}

// Arithmetic on rows of floats in the host's memory, with the bits of the basic instructions.
// High-level calls compute here because the size of their scratch on the device is not published.
class RowMaths {
 public:
  static constexpr std::uint32_t kRows = 4;

  // Raises a fault if the rows are longer than their pitch.
  RowMaths(const Call& call, Matrix shape);

  // One of kRows working rows. Take none before the operands have passed their bounds checks.
  float* row(std::uint32_t index) const {
    return working_memory<RowMaths, float>(std::size_t{kRows} * length_) +
           std::size_t{index} * length_;
  }
  void load(float* to, const std::uint8_t* from, DType type) const;
  void store(std::uint8_t* to, const float* from, DType type) const;
  float load_one(const std::uint8_t* from, DType type) const;
  // Stores `copies` of the value.
  void store_one(std::uint8_t* to, float value, DType type, std::uint32_t copies = 1) const;

  void apply(LaneOp op, float* dst, const float* src0, const float* src1) const {
    run({op, DType::Float32, DType::Float32}, dst, src0, src1, length_, 0);
  }
  void apply(LaneOp op, float* dst, const float* src, float scalar = 0) const {
    run({op, DType::Float32, DType::Float32}, dst, src, src, length_, detail::scalar_bits(scalar));
  }
  float apply(LaneOp op, float value) const {
    run({op, DType::Float32, DType::Float32}, &value, &value, &value, 1, 0);
    return value;
  }
  float total(Fold fold, const float* values) const;

 private:
  void run(LaneKey key, void* dst, const void* src0, const void* src1, std::uint32_t count,
           std::uint64_t scalar) const;

  const Core& core_;
  std::uint32_t length_;
};

}  // namespace hostcore
