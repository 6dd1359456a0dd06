#pragma once

#include "simd/cube_packing.h"

// Mmad's innermost loops, which keep their sums in registers.
namespace hostcore::simd::HOSTCORE_ISA {

inline constexpr std::size_t kRowVectors = kSide / Floats::size;
// As many as the host's prefetcher follows well.
inline constexpr std::size_t kStreamedRows = 8;

// Some rows of one fractal of C.
struct Rows {
  float* c;
  const float* start;
  std::size_t start_step;  // 0 when every row starts the same
  const float* tiles;
  const float* panel;
  std::size_t words;
};

template <std::size_t kRows, class Products>
[[gnu::always_inline]] inline void multiply_rows(const Rows& rows, std::size_t first) {
  Floats sums[kRows][kRowVectors];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kRows * kRowVectors; ++i) {
    sums[i / kRowVectors][i % kRowVectors] = Floats::load_unaligned(
        rows.start + (first + i / kRowVectors) * rows.start_step + i % kRowVectors * Floats::size);
  }
  const auto step = [&sums](const float* a, const float* b) __attribute__((always_inline)) {
    Floats row[kRowVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kRowVectors; ++v)
      row[v] = Floats::load_aligned(b + v * Floats::size);
#pragma GCC unroll 16
    for (std::size_t r = 0; r < kRows; ++r) {
      const Floats factor(a[r * kTileWords]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kRowVectors; ++v)
        sums[r][v] = Products::add(factor, row[v], sums[r][v]);
    }
  };
  const float* a = rows.tiles + first * kTileWords;
  const float* b = rows.panel;
  std::size_t left = rows.words;
  if constexpr (kHasFma) {
    for (; left >= kTileWords;
         left -= kTileWords, a += kSide * kTileWords, b += kSide * kTileWords) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kTileWords; ++k) step(a + k, b + k * kSide);
    }
  }
  for (std::size_t k = 0; k < left; ++k)
    step(a + k / kTileWords * kSide * kTileWords + k % kTileWords, b + k * kSide);
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kRows * kRowVectors; ++i) {
    sums[i / kRowVectors][i % kRowVectors].store_unaligned(rows.c + first * kSide +
                                                           i * Floats::size);
  }
}

template <class Products>
[[gnu::noinline]] void multiply_fractal_rows(const Rows& given, std::size_t count) {
  const Rows rows = given;
  std::size_t done = 0;
  if constexpr (kRowVectors == 1) {
    if (count == kSide) return multiply_rows<kSide, Products>(rows, 0);
  } else if constexpr (kHasFma) {
    // A whole fractal is 6 + 5 + 5 rows: enough sums to hide the latency, and few enough to fit.
    if (count == kSide) {
      multiply_rows<6, Products>(rows, 0);
      done = 6;
    }
  }
  if constexpr (kHasFma) {
    for (; done + 5 <= count; done += 5) multiply_rows<5, Products>(rows, done);
  }
  for (; done + 2 <= count; done += 2) multiply_rows<2, Products>(rows, done);
  if (done < count) multiply_rows<1, Products>(rows, done);
}

// One row of A uses each element of B once, so B is not packed but read where it lies. The sums are
// consecutive, and `depth` is a multiple of kStreamedRows.
template <class Words, class Products>
void multiply_one_row(float* sums, const float* tiles, const Factor& b, std::size_t first_k,
                      std::size_t depth) {
  if constexpr (Words::kBits >= 8) {
    constexpr std::size_t kWords = kStreamedRows / Words::kDepth;
    constexpr std::size_t kBytesAhead = 512;
    const std::size_t step = b.depth_step;
    const std::size_t row_bytes = b.lines * Words::kBits / 8;
    for (std::size_t word = 0; word < depth / Words::kDepth; word += kWords) {
      const float* a = tiles + word / kTileWords * kSide * kTileWords + word % kTileWords;
      const std::uint8_t* rows = b.data + (first_k + word * Words::kDepth) * step;
      float* to = sums;
      for (std::size_t at = 0; at < row_bytes; at += kSide * Words::kBits / 8, to += kSide) {
        if (at % 64 == 0) {
          const std::size_t ahead = at + kBytesAhead;
          const std::uint8_t* next =
              rows + (ahead < row_bytes ? ahead : ahead - row_bytes + kStreamedRows * step);
#pragma GCC unroll 8
          for (std::size_t i = 0; i < kStreamedRows; ++i) __builtin_prefetch(next + i * step, 0, 2);
        }
        Floats totals[kRowVectors];
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kRowVectors; ++v)
          totals[v] = Floats::load_aligned(to + v * Floats::size);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kWords; ++i) {
          alignas(64) float row[kSide];
          Words::across(row, rows + i * Words::kDepth * step + at, step);
#pragma GCC unroll 4
          for (std::size_t v = 0; v < kRowVectors; ++v)
            totals[v] = Products::add(Floats(a[i]), Floats::load_aligned(row + v * Floats::size),
                                      totals[v]);
        }
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kRowVectors; ++v)
          totals[v].store_aligned(to + v * Floats::size);
      }
    }
  }
}

}  // namespace hostcore::simd::HOSTCORE_ISA
