#pragma once

#include "simd/vectors.h"

namespace hostcore::simd::HOSTCORE_ISA {

// Two runs of 16 bytes, which interleave each on its own.
#if defined(__AVX2__)

struct Runs {
  Runs() = default;
  Runs(const std::uint8_t* first, const std::uint8_t* second)
      : both(_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(second),
                                 reinterpret_cast<const __m128i*>(first))) {}
  explicit Runs(const std::uint8_t* row)
      : both(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(row))) {}
  explicit Runs(__m256i value) : both(value) {}
  void store_to(std::uint8_t* to) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), both);
  }

  __m256i both;
};

template <class T>
inline void interleave(Runs x, Runs y, Runs& low, Runs& high) {
  if constexpr (sizeof(T) == 1) {
    low = Runs(_mm256_unpacklo_epi8(x.both, y.both));
    high = Runs(_mm256_unpackhi_epi8(x.both, y.both));
  } else if constexpr (sizeof(T) == 2) {
    low = Runs(_mm256_unpacklo_epi16(x.both, y.both));
    high = Runs(_mm256_unpackhi_epi16(x.both, y.both));
  } else {
    low = Runs(_mm256_unpacklo_epi32(x.both, y.both));
    high = Runs(_mm256_unpackhi_epi32(x.both, y.both));
  }
}

#else

struct Runs {
  Runs() = default;
  Runs(const std::uint8_t* first, const std::uint8_t* second)
      : runs{load<std::int32_t>(first), load<std::int32_t>(second)} {}
  explicit Runs(const std::uint8_t* row) : Runs(row, row + 16) {}
  void store_to(std::uint8_t* to) const {
    store(to, runs[0]);
    store(to + 16, runs[1]);
  }

  Ints runs[2];
};

template <class T>
inline void interleave(const Runs& x, const Runs& y, Runs& low, Runs& high) {
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    const Vector<T> left = bits_as<T>(x.runs[i]);
    const Vector<T> right = bits_as<T>(y.runs[i]);
    low.runs[i] = bits_as<std::int32_t>(xsimd::zip_lo(left, right));
    high.runs[i] = bits_as<std::int32_t>(xsimd::zip_hi(left, right));
  }
}

#endif

// Transposes the squares of 16 bytes a side at `upper` and `lower`, whose rows are a fractal's 32
// bytes apart, and writes the results side by side. T is a signed integer of the elements' width.
template <class T>
[[gnu::always_inline]] inline void transpose_block(std::uint8_t* dst, std::size_t dst_row_step,
                                                   const std::uint8_t* upper,
                                                   const std::uint8_t* lower) {
  constexpr std::size_t kSide = 16 / sizeof(T);
  constexpr int kRounds = __builtin_ctz(kSide);
  Runs rows[kRounds + 1][kSide];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kSide; ++i) rows[0][i] = Runs(upper + 32 * i, lower + 32 * i);
    // Each perfect shuffle swaps one bit of the row number with one of the column number.
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSide / 2; ++i) {
      interleave<T>(rows[round][i], rows[round][i + kSide / 2], rows[round + 1][2 * i],
                    rows[round + 1][2 * i + 1]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kSide; ++i) rows[kRounds][i].store_to(dst + i * dst_row_step);
}

// A fractal of 16 x 16 two-byte elements.
inline void transpose_fractal(std::uint8_t* dst, const std::uint8_t* src) {
  transpose_block<std::int16_t>(dst, 32, src, src + 256);
  transpose_block<std::int16_t>(dst + 256, 32, src + 16, src + 272);
}

// Eight rows of eight four-byte elements.
inline void transpose_eights(std::uint8_t* dst, std::size_t dst_row_step, const std::uint8_t* src) {
  transpose_block<std::int32_t>(dst, dst_row_step, src, src + 128);
  transpose_block<std::int32_t>(dst + 4 * dst_row_step, dst_row_step, src + 16, src + 144);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
