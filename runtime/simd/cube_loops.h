#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/dtype.h"
#include "simd/per_isa.h"

// The cube unit's inner loops. Operands have been checked, and do not overlap.
namespace hostcore {
namespace simd {

// The most words along K that are packed at once, and the most strips of B.
inline constexpr std::size_t kProductDepth = 256;
inline constexpr std::size_t kPanelsAtOnce = 8;

// A as rows, or B as columns: lines of K elements. Steps are bytes.
struct Factor {
  const std::uint8_t* data;
  DType type;
  std::size_t lines;
  // Either each line is made of blocks of 32 bytes, in bands of 16 lines,
  std::size_t band_step = 0;
  std::size_t line_step = 0;
  std::size_t block_step = 0;
  // or the lines lie side by side, and this leads from one k to the next.
  std::size_t depth_step = 0;
};

// C (NZ) = start + A x B. Each float takes one fused multiply-add for each k, in order.
struct CubeWork {
  std::uint8_t* c;
  Factor a;
  Factor b;
  const std::uint8_t* start;  // null for zeros
  bool start_is_row;
  std::uint32_t m;
  std::uint32_t n;
  std::uint32_t k;
  float* scratch = nullptr;  // scratch_lines(m) cache lines
  bool has_byte_products = false;
};

// For B's panels, A's tiles, and the sums of A's rows.
constexpr std::size_t scratch_lines(std::size_t m) {
  return (kPanelsAtOnce + (m + 15) / 16) * (kProductDepth + 1);
}

// Rows of whole 32-byte blocks, dealt out to strips. Steps are bytes.
struct BlockScatter {
  std::uint8_t* dst;
  const std::uint8_t* src;
  std::size_t rows;
  std::size_t blocks;
  std::size_t src_row_step;
  std::size_t dst_row_step;
  std::size_t dst_strip_step;
};

// Squares of elements, each made of one or more fractals. Steps are bytes.
struct SquareTranspose {
  std::uint8_t* dst;
  const std::uint8_t* src;
  std::uint32_t bits;
  std::uint32_t parts;  // to write
  std::size_t repeats;
  std::ptrdiff_t src_step;
  std::size_t dst_step;
  std::size_t src_part_step;
  std::size_t dst_part_step;
};

}  // namespace simd

HOSTCORE_DECLARE_PER_ISA(void multiply_factors(const CubeWork& work));
HOSTCORE_DECLARE_PER_ISA(void scatter_blocks(const BlockScatter& scatter));
HOSTCORE_DECLARE_PER_ISA(void transpose_squares(const SquareTranspose& transpose));
// One row of floats from strips that are `strip_step` bytes apart, with every NaN made canonical.
// Both work in whole strips of 16 elements; narrow_to_half_row in whole pairs of them.
HOSTCORE_DECLARE_PER_ISA(void gather_float_row(std::uint8_t* dst, const std::uint8_t* src,
                                               std::size_t strips, std::size_t strip_step));
HOSTCORE_DECLARE_PER_ISA(void narrow_to_half_row(std::uint8_t* dst, const std::uint8_t* src,
                                                 std::size_t count));

}  // namespace hostcore
