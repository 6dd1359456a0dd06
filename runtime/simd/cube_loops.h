#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/dtype.h"
#include "simd/per_isa.h"

// The cube unit's inner loops. Operands have been checked, and do not overlap.
namespace hostcore {
namespace simd {

// How much of K is widened at once. Sums of this many 8-bit products are exact in float.
inline constexpr std::uint32_t kProductDepth = 256;

// C (NZ) = start + A (ZZ) x B (ZN). Each element takes one fused multiply-add for each k, in order.
struct FractalProduct {
  std::uint8_t* c;
  const std::uint8_t* a;
  const std::uint8_t* b;
  const std::uint8_t* start;  // null for zeros
  bool start_is_row;
  DType a_type;
  DType b_type;
  std::uint32_t m;
  std::uint32_t n;
  std::uint32_t k;
  float* scratch;  // 64-byte aligned: kProductDepth floats for each row of A's fractals
};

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

HOSTCORE_DECLARE_PER_ISA(void multiply_fractals(const FractalProduct& product));
HOSTCORE_DECLARE_PER_ISA(void scatter_blocks(const BlockScatter& scatter));
HOSTCORE_DECLARE_PER_ISA(void transpose_squares(const SquareTranspose& transpose));
// One row of floats from strips that are `strip_step` bytes apart, with every NaN made canonical.
// Both work in whole strips of 16 elements; narrow_to_half_row in whole pairs of them.
HOSTCORE_DECLARE_PER_ISA(void gather_float_row(std::uint8_t* dst, const std::uint8_t* src,
                                               std::size_t strips, std::size_t strip_step));
HOSTCORE_DECLARE_PER_ISA(void narrow_to_half_row(std::uint8_t* dst, const std::uint8_t* src,
                                                 std::size_t count));

}  // namespace hostcore
