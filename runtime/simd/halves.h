#pragma once

#include "simd/float_ops.h"

// Converts between half and float, two float vectors at a time: they are one vector of halves.
// Narrowing rounds to nearest even, and turns the canonical float NaN into the canonical half one.
namespace hostcore::simd::HOSTCORE_ISA {

struct FloatPair {
  Floats low;
  Floats high;
};

#if defined(__AVX512F__)

inline FloatPair load_halves(const std::uint8_t* from) {
  const auto* halves = reinterpret_cast<const __m256i*>(from);
  return {_mm512_cvtph_ps(_mm256_loadu_si256(halves)),
          _mm512_cvtph_ps(_mm256_loadu_si256(halves + 1))};
}

inline Vector<std::uint16_t> to_halves(FloatPair value) {
  return _mm512_inserti64x4(
      _mm512_castsi256_si512(_mm512_cvtps_ph(value.low, _MM_FROUND_TO_NEAREST_INT)),
      _mm512_cvtps_ph(value.high, _MM_FROUND_TO_NEAREST_INT), 1);
}

#elif defined(__F16C__)

inline FloatPair load_halves(const std::uint8_t* from) {
  const auto* halves = reinterpret_cast<const __m128i*>(from);
  return {_mm256_cvtph_ps(_mm_loadu_si128(halves)), _mm256_cvtph_ps(_mm_loadu_si128(halves + 1))};
}

inline Vector<std::uint16_t> to_halves(FloatPair value) {
  return _mm256_set_m128i(_mm256_cvtps_ph(value.high, _MM_FROUND_TO_NEAREST_INT),
                          _mm256_cvtps_ph(value.low, _MM_FROUND_TO_NEAREST_INT));
}

#elif defined(__aarch64__)

inline FloatPair load_halves(const std::uint8_t* from) {
  const float16x8_t halves = vreinterpretq_f16_u8(vld1q_u8(from));
  return {vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)};
}

inline Vector<std::uint16_t> to_halves(FloatPair value) {
  return vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(value.low), value.high));
}

#else

// Each half is in the upper 16 bits of its lane.
inline Floats widen_halves(Ints half) {
  const Ints magnitude = (half & Ints(0x7FFF0000)) >> 3;
  const Ints rebiased = magnitude + Ints(0x38000000);
  // A subnormal is its fraction under the smallest normal exponent, less that normal number.
  const Floats subnormal = bits_as<float>(rebiased + Ints(0x00800000)) - Floats(0x1p-14F);
  const Ints finite =
      xsimd::select(magnitude < Ints(0x00800000), bits_as<int>(subnormal), rebiased);
  const Ints all =
      xsimd::select(magnitude < Ints(0x0F800000), finite, magnitude | Ints(0x70000000));
  return bits_as<float>(all) | sign_of(bits_as<float>(half));
}

// Gives each half sign-extended to 32 bits.
inline Ints narrow_to_halves(Floats value) {
  const Ints magnitude = bits_as<int>(value) & Ints(0x7FFFFFFF);
  // Adding 0.5 rounds at 2^-24, a subnormal half's last place.
  const Ints subnormal = bits_as<int>(bits_as<float>(magnitude) + Floats(0.5F)) - Ints(0x3F000000);
  const Ints normal = (magnitude - Ints(0x38000000 - 0xFFF) + ((magnitude >> 13) & Ints(1))) >> 13;
  const Ints special = xsimd::select(magnitude > Ints(0x7F800000), Ints(0x7E00), Ints(0x7C00));
  const Ints finite = xsimd::select(magnitude < Ints(0x38800000), subnormal, normal);
  return xsimd::select(magnitude < Ints(0x47800000), finite, special) |
         (bits_as<int>(sign_of(value)) >> 16);
}

inline FloatPair load_halves(const std::uint8_t* from) {
  const __m128i halves = load<std::int32_t>(from);
  return {widen_halves(_mm_unpacklo_epi16(_mm_setzero_si128(), halves)),
          widen_halves(_mm_unpackhi_epi16(_mm_setzero_si128(), halves))};
}

inline Vector<std::uint16_t> to_halves(FloatPair value) {
  return _mm_packs_epi32(narrow_to_halves(value.low), narrow_to_halves(value.high));
}

#endif

// A bfloat16 is the upper half of its float.
inline Floats load_bfloats(const std::uint8_t* from) {
#if defined(__AVX512F__)
  const Words bits =
      _mm512_cvtepu16_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
  return bits_as<float>(bits << 16);
#elif defined(__AVX2__)
  const __m256i twice =
      _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  const __m256i places = _mm256_setr_epi32(0x0100FFFF, 0x0302FFFF, 0x0504FFFF, 0x0706FFFF,
                                           0x0908FFFF, 0x0B0AFFFF, 0x0D0CFFFF, 0x0F0EFFFF);
  return _mm256_castsi256_ps(_mm256_shuffle_epi8(twice, places));
#elif defined(__aarch64__)
  return vreinterpretq_f32_u32(vshll_n_u16(vreinterpret_u16_u8(vld1_u8(from)), 16));
#else
  return _mm_castsi128_ps(_mm_unpacklo_epi16(
      _mm_setzero_si128(), _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
#endif
}

}  // namespace hostcore::simd::HOSTCORE_ISA
