#pragma once

#include "simd/vectors.h"

// The float operations that each instruction set spells in its own way.
namespace hostcore::simd::HOSTCORE_ISA {

inline auto is_nan(Floats value) { return xsimd::isnan(value); }
inline Floats square_root(Floats value) { return xsimd::sqrt(value); }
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

template <class Values>
inline Values error_of_sum(Values a, Values b, Values sum);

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

}  // namespace hostcore::simd::HOSTCORE_ISA
