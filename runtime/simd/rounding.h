#pragma once

#include "simd/float_ops.h"

// Floats rounded to whole numbers.
namespace hostcore::simd::HOSTCORE_ISA {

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

}  // namespace hostcore::simd::HOSTCORE_ISA
