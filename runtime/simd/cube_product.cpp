#include "simd/cube_loops.h"
#include "simd/float_ops.h"
#include "simd/halves.h"
#include "simd/transpose_block.h"

// Mmad. Every type is multiplied as float: A stays in its fractals, widened if need be, and each
// 16-column strip of B becomes a panel of rows, which stays in the cache while all of A passes it.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

constexpr std::size_t kSide = 16;
constexpr std::size_t kFractalBytes = 512;
constexpr std::size_t kRowVectors = kSide / Floats::size;

#if defined(__FMA__) || defined(__aarch64__)
constexpr bool kHasFma = true;
#else
constexpr bool kHasFma = false;
#endif

template <bool kProductIsExact>
inline Floats multiply_add(Floats a, Floats b, Floats sum) {
  if constexpr (kProductIsExact && !kHasFma) return a * b + sum;
  return fused_multiply_add(a, b, sum);
}

// Some rows of one fractal of C.
struct Rows {
  float* c;
  const float* start;
  std::size_t start_step;  // 0 when every row starts the same
  const float* a;
  std::size_t a_fractal_step;
  const float* panel;
  std::size_t depth;
};

// The sums stay in registers. A's fractals are kWidth floats wide.
template <std::size_t kRows, std::size_t kWidth, bool kProductIsExact>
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
      const Floats factor(a[r * kWidth]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kRowVectors; ++v)
        sums[r][v] = multiply_add<kProductIsExact>(factor, row[v], sums[r][v]);
    }
  };
  const float* a = rows.a + first * kWidth;
  const float* b = rows.panel;
  std::size_t left = rows.depth;
  if constexpr (kHasFma && kRows > 4) {
    for (; left >= kWidth; left -= kWidth, a += rows.a_fractal_step, b += kWidth * kSide) {
#pragma GCC unroll 16
      for (std::size_t k = 0; k < kWidth; ++k) step(a + k, b + k * kSide);
    }
  }
  for (std::size_t k = 0; k < left; ++k)
    step(a + k / kWidth * rows.a_fractal_step + k % kWidth, b + k * kSide);
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kRows * kRowVectors; ++i) {
    sums[i / kRowVectors][i % kRowVectors].store_unaligned(rows.c + first * kSide +
                                                           i * Floats::size);
  }
}

template <std::size_t kWidth, bool kProductIsExact>
[[gnu::noinline]] void multiply_fractal_rows(const Rows& given, std::size_t count) {
  const Rows rows = given;
  std::size_t done = 0;
  if constexpr (kRowVectors == 1) {
    if (count == kSide) return multiply_rows<kSide, kWidth, kProductIsExact>(rows, 0);
  } else if constexpr (kHasFma) {
    // A whole fractal is 6 + 5 + 5 rows: enough sums to hide the latency, and few enough to fit.
    if (count == kSide) {
      multiply_rows<6, kWidth, kProductIsExact>(rows, 0);
      done = 6;
    }
  }
  if constexpr (kHasFma) {
    for (; done + 5 <= count; done += 5) multiply_rows<5, kWidth, kProductIsExact>(rows, done);
  }
  for (; done + 2 <= count; done += 2) multiply_rows<2, kWidth, kProductIsExact>(rows, done);
  if (done < count) multiply_rows<1, kWidth, kProductIsExact>(rows, done);
}

inline Words load_extended(const std::uint16_t* from) {
#if defined(__AVX512F__)
  return _mm512_cvtepu16_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
#elif defined(__AVX2__)
  return _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
#elif defined(__aarch64__)
  return vmovl_u16(vld1_u16(from));
#else
  return _mm_unpacklo_epi16(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)),
                            _mm_setzero_si128());
#endif
}

// The count is a multiple of 32.
void widen(DType type, float* dst, const std::uint8_t* src, std::size_t count) {
  if (type == DType::Float16) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; i += 2 * Floats::size) {
      const FloatPair pair = load_halves(src + 2 * i);
      pair.low.store_aligned(dst + i);
      pair.high.store_aligned(dst + i + Floats::size);
    }
    return;
  }
  const auto* narrow = reinterpret_cast<const std::uint16_t*>(src);
  for (std::size_t i = 0; i < count; i += 32) {
#pragma GCC unroll 8
    for (std::size_t j = i; j < i + 32; j += Floats::size)
      bits_as<float>(load_extended(narrow + j) << 16).store_aligned(dst + j);
  }
}

// 16 integers from one row of a fractal.
void widen_integers(DType type, float* dst, const std::uint8_t* src) {
  std::uint8_t bytes[kSide];
  std::memcpy(bytes, src, type == DType::Int4 ? kSide / 2 : kSide);
  if (type == DType::Int8) {
    for (std::size_t i = 0; i < kSide; ++i) dst[i] = static_cast<std::int8_t>(bytes[i]);
  } else if (type == DType::UInt8) {
    for (std::size_t i = 0; i < kSide; ++i) dst[i] = bytes[i];
  } else {
    for (std::size_t i = 0; i < kSide; ++i)
      dst[i] = static_cast<float>(((bytes[i / 2] >> i % 2 * 4 & 0xF) ^ 8) - 8);
  }
}

class Multiplier {
 public:
  explicit Multiplier(const FractalProduct& product)
      : p_(product),
        bits_(bits_of(product.a_type)),
        c0_(256 / bits_),
        bands_((product.m + kSide - 1) / kSide),
        strips_((product.n + kSide - 1) / kSide),
        a_fractal_bytes_(product.m == 1 ? 32 : kFractalBytes),
        a_band_bytes_((product.k + c0_ - 1) / c0_ * kFractalBytes) {}

  void run() {
    for (first_k_ = 0; first_k_ < p_.k; first_k_ += kProductDepth) {
      depth_ = p_.k - first_k_ < kProductDepth ? p_.k - first_k_ : kProductDepth;
      if (bits_ != 32) widen_a();
      for (std::size_t strip = 0; strip < strips_; ++strip) {
        fill_panel(strip);
        for (std::size_t band = 0; band < bands_; ++band) multiply_fractal(band, strip);
      }
    }
  }

 private:
  std::size_t squares() const { return (depth_ + kSide - 1) / kSide; }
  std::size_t rows_of(std::size_t band) const {
    return p_.m - band * kSide < kSide ? p_.m - band * kSide : kSide;
  }
  const std::uint8_t* a_at(std::size_t band, std::size_t k) const {
    return p_.a + band * a_band_bytes_ + k / c0_ * a_fractal_bytes_ + k % c0_ * bits_ / 8;
  }
  float* widened(std::size_t band) const { return p_.scratch + band * squares() * kSide * kSide; }

  // Into fractals of 16 x 16 floats.
  void widen_a() const {
    for (std::size_t band = 0; band < bands_; ++band) {
      if (bits_ == 16 && p_.m != 1) {
        widen(p_.a_type, widened(band), a_at(band, first_k_), squares() * kSide * kSide);
        continue;
      }
      for (std::size_t square = 0; square < squares(); ++square) {
        float* dst = widened(band) + square * kSide * kSide;
        const std::uint8_t* src = a_at(band, first_k_ + square * kSide);
        if (bits_ == 16) {
          std::uint8_t row[64] = {};
          std::memcpy(row, src, 32);
          widen(p_.a_type, dst, row, 32);
          continue;
        }
        for (std::size_t row = 0; row < rows_of(band); ++row)
          widen_integers(p_.a_type, dst + row * kSide, src + row * 32);
      }
    }
  }

  void fill_panel(std::size_t strip) {
    const std::size_t step = strips_ * kFractalBytes;
    const std::uint8_t* src = p_.b + first_k_ / c0_ * step + strip * kFractalBytes;
    for (std::size_t k = 0; k < depth_; k += c0_, src += step) {
      float* dst = panel_ + k * kSide;
      if (bits_ == 32) {
        transpose_eights(reinterpret_cast<std::uint8_t*>(dst), 64, src);
        transpose_eights(reinterpret_cast<std::uint8_t*>(dst + 8), 64, src + 256);
      } else if (bits_ == 16) {
        alignas(64) std::uint8_t turned[kFractalBytes];
        transpose_fractal(turned, src);
        widen(p_.b_type, dst, turned, kSide * kSide);
      } else {
        fill_panel_with_integers(dst, src);
      }
    }
  }

  void fill_panel_with_integers(float* dst, const std::uint8_t* src) const {
    if (bits_ == 8) {
      alignas(64) std::uint8_t turned[kFractalBytes];
      transpose_block<std::int8_t>(turned, 32, src, src + 16);
      for (std::size_t k = 0; k < 32; ++k)
        widen_integers(p_.b_type, dst + k * kSide, turned + k % 16 * 32 + k / 16 * 16);
      return;
    }
    for (std::size_t column = 0; column < kSide; ++column) {
      for (std::size_t k = 0; k < c0_; k += kSide) {
        float values[kSide];
        widen_integers(p_.b_type, values, src + column * 32 + k / 2);
        for (std::size_t i = 0; i < kSide; ++i) dst[(k + i) * kSide + column] = values[i];
      }
    }
  }

  void multiply_fractal(std::size_t band, std::size_t strip) const {
    static constexpr float kZeros[kSide] = {};
    const std::size_t offset = (strip * bands_ + band) * kSide * kSide;
    float* c = reinterpret_cast<float*>(p_.c) + offset;
    Rows rows{c, c, kSide, widened(band), kSide * kSide, panel_, depth_};
    if (first_k_ == 0) {
      const auto* start = reinterpret_cast<const float*>(p_.start);
      rows.start = start == nullptr ? kZeros : start + (p_.start_is_row ? strip * kSide : offset);
      rows.start_step = start == nullptr || p_.start_is_row ? 0 : kSide;
    }
    const std::size_t count = rows_of(band);
    if (bits_ == 32) {
      rows.a = reinterpret_cast<const float*>(a_at(band, first_k_));
      rows.a_fractal_step = a_fractal_bytes_ / sizeof(float);
      return multiply_fractal_rows<8, kHasFma>(rows, count);
    }
    // A product of bfloat16 values has few digits, but can leave float's range.
    if (p_.a_type == DType::BFloat16) return multiply_fractal_rows<kSide, kHasFma>(rows, count);
    if (p_.a_type == DType::Float16) return multiply_fractal_rows<kSide, true>(rows, count);

    alignas(64) float sums[kSide * kSide];
    multiply_fractal_rows<kSide, true>({sums, kZeros, 0, rows.a, kSide * kSide, panel_, depth_},
                                       count);
    for (std::size_t i = 0; i < count * kSide; i += Floats::size) {
      const Floats start =
          Floats::load_unaligned(rows.start + i / kSide * rows.start_step + i % kSide);
      bits_as<float>(bits_as<std::int32_t>(start) + xsimd::to_int(Floats::load_aligned(sums + i)))
          .store_unaligned(c + i);
    }
  }

  const FractalProduct p_;
  const std::size_t bits_;
  const std::size_t c0_;
  const std::size_t bands_;  // rows of fractals
  const std::size_t strips_;
  const std::size_t a_fractal_bytes_;
  const std::size_t a_band_bytes_;
  std::size_t first_k_ = 0;
  std::size_t depth_ = 0;
  alignas(64) float panel_[kProductDepth * kSide];
};

}  // namespace

void multiply_fractals(const FractalProduct& product) { Multiplier(product).run(); }

}  // namespace hostcore::simd::HOSTCORE_ISA
