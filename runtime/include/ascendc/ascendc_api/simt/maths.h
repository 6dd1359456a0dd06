#pragma once

#include <cmath>

#include "ascendc_api/simt/types.h"

// Scalar maths for SIMT functions. It is the host's C library, computed in float.
using std::isfinite, std::isinf, std::isnan;

inline float rsqrtf(float x) { return 1.0F / sqrtf(x); }
inline float __half2float(half x) { return x; }
inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline float __bfloat162float(bfloat16_t x) { return x; }
inline bfloat16_t __float2bfloat16(float x) { return x; }
inline bfloat16_t __float2bfloat16_rn(float x) { return x; }
inline float2 __half22float2(half2 v) { return {v.x, v.y}; }
inline half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline uint32_t __float_as_uint(float x) { return hostcore::detail::same_bits<uint32_t>(x); }
inline int32_t __float_as_int(float x) { return hostcore::detail::same_bits<int32_t>(x); }
inline float __uint_as_float(uint32_t x) { return hostcore::detail::same_bits<float>(x); }
inline float __int_as_float(int32_t x) { return hostcore::detail::same_bits<float>(x); }
inline int32_t __popc(uint32_t x) { return __builtin_popcount(x); }
inline int32_t __clz(int32_t x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int32_t __ffs(int32_t x) { return __builtin_ffs(x); }
inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }

namespace AscendC::Simt {

#define HOSTCORE_IN_FLOAT(Name, c_name)                                \
  template <class T, class... More>                                    \
  requires std::is_convertible_v<T, float> T Name(T x, More... more) { \
    return static_cast<T>(c_name(x, more...));                         \
  }

HOSTCORE_IN_FLOAT(Floor, floorf)
HOSTCORE_IN_FLOAT(Ceil, ceilf)
HOSTCORE_IN_FLOAT(Rint, rintf)
HOSTCORE_IN_FLOAT(Round, roundf)
HOSTCORE_IN_FLOAT(Trunc, truncf)
HOSTCORE_IN_FLOAT(Sqrt, sqrtf)
HOSTCORE_IN_FLOAT(Rsqrt, rsqrtf)
HOSTCORE_IN_FLOAT(Exp, expf)
HOSTCORE_IN_FLOAT(Exp2, exp2f)
HOSTCORE_IN_FLOAT(Expm1, expm1f)
HOSTCORE_IN_FLOAT(Log, logf)
HOSTCORE_IN_FLOAT(Log2, log2f)
HOSTCORE_IN_FLOAT(Log10, log10f)
HOSTCORE_IN_FLOAT(Log1p, log1pf)
HOSTCORE_IN_FLOAT(Sin, sinf)
HOSTCORE_IN_FLOAT(Cos, cosf)
HOSTCORE_IN_FLOAT(Tan, tanf)
HOSTCORE_IN_FLOAT(Asin, asinf)
HOSTCORE_IN_FLOAT(Acos, acosf)
HOSTCORE_IN_FLOAT(Atan, atanf)
HOSTCORE_IN_FLOAT(Atan2, atan2f)
HOSTCORE_IN_FLOAT(Sinh, sinhf)
HOSTCORE_IN_FLOAT(Cosh, coshf)
HOSTCORE_IN_FLOAT(Tanh, tanhf)
HOSTCORE_IN_FLOAT(Erf, erff)
HOSTCORE_IN_FLOAT(Erfc, erfcf)
HOSTCORE_IN_FLOAT(Pow, powf)
HOSTCORE_IN_FLOAT(Mod, fmodf)
HOSTCORE_IN_FLOAT(Fma, fmaf)

#undef HOSTCORE_IN_FLOAT

// As fminf and fmaxf do, these prefer a number to NaN.
template <class T>
T Min(T a, hc::Scalar<T> b) {
  return b < a || a != a ? b : a;
}
template <class T>
T Max(T a, hc::Scalar<T> b) {
  return a < b || a != a ? b : a;
}
template <class T>
T Abs(T x) {
  return x <= T(0) ? static_cast<T>(T(0) - x) : x;
}
template <class T>
int32_t Popc(T x) {
  return __builtin_popcountll(static_cast<std::make_unsigned_t<T>>(x));
}
// The upper half of the double-width product.
template <class T>
requires std::is_integral_v<T> T MulHi(T a, hc::Scalar<T> b) {
  return static_cast<T>(__extension__ static_cast<unsigned __int128>(a) * b >> 8 * sizeof(T));
}
// Division by a constant, with the multiplier and the shift that the host worked out for it.
template <class T>
requires std::is_unsigned_v<T> T UintDiv(T dividend, hc::Scalar<T> magic, hc::Scalar<T> shift) {
  return (MulHi(dividend, magic) + dividend) >> shift;
}
inline bool IsNan(float x) { return std::isnan(x); }
inline bool IsInf(float x) { return std::isinf(x); }
inline bool IsFinite(float x) { return std::isfinite(x); }

}  // namespace AscendC::Simt
