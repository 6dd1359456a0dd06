#pragma once

#include "simd/vectors.h"

// Float operations that give the same bits on every instruction set, but for which NaN they give.
namespace hostcore::simd::HOSTCORE_ISA {

inline constexpr float kInfinity = __builtin_inff();
inline constexpr float kNan = __builtin_nanf("");

inline Floats floats_of_bits(std::int32_t bits) { return bits_as<float>(Ints(bits)); }
inline Floats magnitude_of(Floats value) { return value & floats_of_bits(0x7FFFFFFF); }
// On AVX-512, xsimd 8 subtracts from zero, which never gives -0.
inline Floats negated(Floats value) { return value ^ floats_of_bits(INT32_MIN); }
inline Floats to_floats(Ints value) {
  return from_native<float>(__builtin_convertvector(native<std::int32_t>(value), Native<float>));
}

// Ties go to even. The value has to fit.
inline Ints nearest_int(Floats value) {
#if defined(__AVX512F__)
  return _mm512_cvtps_epi32(value);
#elif defined(__AVX2__)
  return _mm256_cvtps_epi32(value);
#elif defined(__aarch64__)
  return vcvtnq_s32_f32(value);
#else
  return _mm_cvtps_epi32(value);
#endif
}

// x86 gives the second operand when one is NaN or both are zero; NEON follows IEEE 754.
#if defined(__AVX512F__)
inline Floats host_max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Floats host_min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
#elif defined(__AVX2__)
inline Floats host_max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats host_min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
#elif defined(__aarch64__)
inline Floats host_max(Floats a, Floats b) { return vmaxq_f32(a, b); }
inline Floats host_min(Floats a, Floats b) { return vminq_f32(a, b); }
#else
inline Floats host_max(Floats a, Floats b) { return _mm_max_ps(a, b); }
inline Floats host_min(Floats a, Floats b) { return _mm_min_ps(a, b); }
#endif

// NaN stays NaN. The bounds are neither NaN nor zero.
inline Floats at_most(Floats value, float most) { return host_min(Floats(most), value); }
inline Floats clamp(Floats value, float least, float most) {
  return at_most(host_max(Floats(least), value), most);
}

// NaN wins, and +0 is above -0.
inline Floats minimum(Floats a, Floats b) { return host_min(a, b) | host_min(b, a); }
inline Floats maximum(Floats a, Floats b) {
  // Either order gives the answer, unless they differ: in a zero's sign, or in one being NaN.
  const Floats one = host_max(a, b);
  const Floats other = host_max(b, a);
  return (one | other) ^ sign_of(one ^ other);
}

// Below SSE4.1 and on NEON, xsimd loses the sign of a zero result.
inline Floats with_sign_kept(Floats rounded, [[maybe_unused]] Floats value) {
#if defined(__AVX2__)
  return rounded;
#else
  return magnitude_of(rounded) | sign_of(value);
#endif
}
inline Floats round_up_to_integer(Floats x) { return with_sign_kept(xsimd::ceil(x), x); }
inline Floats round_down_to_integer(Floats x) { return with_sign_kept(xsimd::floor(x), x); }
inline Floats round_toward_zero(Floats x) { return with_sign_kept(xsimd::trunc(x), x); }
inline Floats round_ties_to_even(Floats x) { return with_sign_kept(xsimd::nearbyint(x), x); }
inline Floats round_ties_away(Floats x) {
  // Just under a half, so that the sum's own rounding cannot carry anything less than a tie.
  return round_toward_zero(x + (Floats(0x1.fffffep-2F) | sign_of(x)));
}

// What rounding took from a + b, exactly.
template <class Values>
inline Values error_of_sum(Values a, Values b, Values sum) {
  const Values from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// a + b, cut short and with its last bit set if inexact. Rounding this to a format at least two
// bits narrower equals rounding the exact sum.
inline Floats add_rounding_to_odd(Floats a, Floats b) {
  const Floats sum = a + b;
  const Floats error = error_of_sum(a, b, sum);
  const Ints odd = (bits_as<int>(sum) + (bits_as<int>(sum ^ error) >> 31)) | Ints(1);
  return choose(magnitude_of(error) > Floats(0.0F), bits_as<float>(odd), sum);
}

// a * b + c with one rounding, which xsimd::fma does not promise.
#if defined(__AVX512F__)
inline Floats fused_multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
#elif defined(__FMA__)
inline Floats fused_multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
#elif defined(__aarch64__)
inline Floats fused_multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
#else
// The product is exact in double, and the sum is rounded to odd there.
[[gnu::noinline, gnu::const]] inline __m128 emulate_fma(__m128 a, __m128 b, __m128 c) {
  const auto low_two = [](__m128 x, __m128 y, __m128 z) {
    const __m128d product = _mm_cvtps_pd(x) * _mm_cvtps_pd(y);
    const __m128d sum = product + _mm_cvtps_pd(z);
    const __m128d error = error_of_sum(product, _mm_cvtps_pd(z), sum);
    const __m128i inexact = _mm_srli_epi64(
        _mm_castpd_si128(_mm_cmpgt_pd(_mm_andnot_pd(_mm_set1_pd(-0.0), error), _mm_setzero_pd())),
        63);
    const __m128i too_far = _mm_srli_epi64(_mm_castpd_si128(_mm_xor_pd(sum, error)), 63) & inexact;
    return _mm_cvtpd_ps(_mm_castsi128_pd(_mm_sub_epi64(_mm_castpd_si128(sum), too_far) | inexact));
  };
  return _mm_movelh_ps(low_two(a, b, c),
                       low_two(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c)));
}
inline Floats fused_multiply_add(Floats a, Floats b, Floats c) { return emulate_fma(a, b, c); }
#endif

// c0 + c1 x + c2 x^2 + ...
template <class... Higher>
inline Floats polynomial([[maybe_unused]] Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return Floats(lowest);
  } else {
    return fused_multiply_add(polynomial(x, higher...), x, Floats(lowest));
  }
}

}  // namespace hostcore::simd::HOSTCORE_ISA
