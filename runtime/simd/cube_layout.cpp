#include "simd/cube_loops.h"
#include "simd/halves.h"
#include "simd/transpose_block.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

// Part `part` of a square of 64 x 64 nibbles: 16 of its columns, as rows.
void transpose_nibbles(std::uint8_t* dst, const std::uint8_t* src, std::size_t src_part_step,
                       std::size_t part) {
  for (std::size_t column = 16 * part; column < 16 * part + 16; ++column) {
    const auto nibble = [&](std::size_t row) {
      return src[row / 16 * src_part_step + row % 16 * 32 + column / 2] >> column % 2 * 4 & 0xF;
    };
    for (std::size_t row = 0; row < 64; row += 2)
      *dst++ = static_cast<std::uint8_t>(nibble(row) | nibble(row + 1) << 4);
  }
}

}  // namespace

void scatter_blocks(const BlockScatter& scatter) {
  // Four rows fill whole cache lines of a strip, and are few enough not to fight over a cache set.
  constexpr std::size_t kRowsAtOnce = 4;
  // Rows are too short and far apart for the hardware to fetch ahead.
  constexpr std::size_t kRowsAhead = 8;
  const BlockScatter s = scatter;
  std::size_t row = 0;
  for (; row + kRowsAtOnce <= s.rows; row += kRowsAtOnce) {
    const std::uint8_t* src = s.src + row * s.src_row_step;
    std::uint8_t* dst = s.dst + row * s.dst_row_step;
    const std::size_t ahead = kRowsAhead * s.src_row_step;
    for (std::size_t block = 0; block < s.blocks; ++block, src += 32, dst += s.dst_strip_step) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kRowsAtOnce; ++i) {
        __builtin_prefetch(src + i * s.src_row_step + ahead, 0, 2);
        std::memcpy(dst + i * s.dst_row_step, src + i * s.src_row_step, 32);
      }
    }
  }
  for (; row < s.rows; ++row) {
    for (std::size_t block = 0; block < s.blocks; ++block) {
      std::memcpy(s.dst + row * s.dst_row_step + block * s.dst_strip_step,
                  s.src + row * s.src_row_step + block * 32, 32);
    }
  }
}

void transpose_squares(const SquareTranspose& transpose) {
  const SquareTranspose t = transpose;
  for (std::size_t repeat = 0; repeat < t.repeats; ++repeat) {
    const std::uint8_t* src = t.src + static_cast<std::ptrdiff_t>(repeat) * t.src_step;
    for (std::size_t part = 0; part < t.parts; ++part) {
      std::uint8_t* dst = t.dst + repeat * t.dst_step + part * t.dst_part_step;
      if (t.bits == 16) {
        transpose_fractal(dst, src);
      } else if (t.bits == 32) {
        transpose_eights(dst, 32, src + 256 * part);
        transpose_eights(dst + 256, 32, src + t.src_part_step + 256 * part);
      } else if (t.bits == 8) {
        transpose_block<std::int8_t>(dst, 32, src + 16 * part, src + t.src_part_step + 16 * part);
      } else {
        transpose_nibbles(dst, src, t.src_part_step, part);
      }
    }
  }
}

void gather_float_row(std::uint8_t* dst, const std::uint8_t* src, std::size_t strips,
                      std::size_t strip_step) {
  for (std::size_t strip = 0; strip < strips; ++strip, dst += 64, src += strip_step) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 64; i += kVectorBytes)
      store(dst + i, canonical(load<float>(src + i)));
  }
}

void narrow_to_half_row(std::uint8_t* dst, const std::uint8_t* src, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 2 * Floats::size)
    store(dst + 2 * i,
          to_halves({load<float>(src + 4 * i), load<float>(src + 4 * i + kVectorBytes)}));
}

}  // namespace hostcore::simd::HOSTCORE_ISA
