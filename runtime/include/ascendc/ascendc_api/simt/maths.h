#pragma once

#include <cmath>

#include "ascendc_api/simt/conversions.h"

// Scalar maths for SIMT functions. It is the host's C library, computed in float.
using std::isfinite, std::isinf, std::isnan, std::signbit;

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define ASCRT_MAX_NORMAL_F __FLT_MAX__
#define ASCRT_MIN_DENORM_F __FLT_DENORM_MIN__
#define ASCRT_ZERO_F 0.0F
#define ASCRT_ONE_F 1.0F
#define ASCRT_PI_F 3.14159265F
#define ASCRT_PIO2_F 1.57079633F
#define ASCRT_LN2_F 0.693147181F
#define ASCRT_L2E_F 1.44269504F
#define ASCRT_SQRT_HALF_F 0.707106781F
#define ASCRT_INF_FP16 half(ASCRT_INF_F)
#define ASCRT_INF_BF16 bfloat16_t(ASCRT_INF_F)

inline float rsqrtf(float x) { return 1.0F / sqrtf(x); }

namespace hostcore::detail {

// sin(pi (x + quarters / 2)), exact at the multiples of a half.
inline double sine_of_turns(double x, int quarters) {
  const double reduced = std::remainder(std::remainder(x, 2) + quarters * 0.5, 2);
  const double folded = std::abs(reduced) > 0.5 ? std::copysign(1.0, reduced) - reduced : reduced;
  return std::sin(M_PI * folded);
}

// Where erfc, or with `of_erf` erf, is y. It halves the range of a float's bits.
inline float inverse_error(double y, bool of_erf) {
  const bool is_negative = of_erf ? std::signbit(y) : y > 1;
  const double wanted = !is_negative ? y : of_erf ? -y : 2 - y;
  if (!(wanted >= 0 && wanted <= 1)) return NAN;
  uint32_t bits = wanted == (of_erf ? 1 : 0) ? 0x7F800000 : 0;
  for (uint32_t bit = bits == 0 && wanted != (of_erf ? 0 : 1) ? 1U << 30 : 0; bit != 0; bit /= 2) {
    const double x = same_bits<float>(bits | bit);
    if (of_erf ? std::erf(x) <= wanted : std::erfc(x) >= wanted) bits |= bit;
  }
  return is_negative ? -same_bits<float>(bits) : same_bits<float>(bits);
}

}  // namespace hostcore::detail

// Templates, since a newer C library has some of these.
#define HOSTCORE_C_NAME(name, result, ...) \
  template <class = void>                  \
  float name(__VA_ARGS__) {                \
    using namespace hostcore::detail;      \
    return static_cast<float>(result);     \
  }
HOSTCORE_C_NAME(sinpif, sine_of_turns(x, 0), double x)
HOSTCORE_C_NAME(cospif, sine_of_turns(x, 1), double x)
HOSTCORE_C_NAME(tanpif, sine_of_turns(x, 0) / sine_of_turns(x, 1), double x)
HOSTCORE_C_NAME(erfinvf, inverse_error(x, true), double x)
HOSTCORE_C_NAME(erfcinvf, inverse_error(x, false), double x)
HOSTCORE_C_NAME(erfcxf,
                x > 25 ? (1 - (0.5 - 0.75 / (x * x)) / (x * x)) * M_2_SQRTPI / (2 * x)
                       : std::exp(x * x) * std::erfc(x),
                double x)
HOSTCORE_C_NAME(normcdff, std::erfc(-x* M_SQRT1_2) / 2, double x)
HOSTCORE_C_NAME(rcbrtf, 1 / std::cbrt(x), double x)
HOSTCORE_C_NAME(rhypotf, 1 / std::hypot(x, y), double x, double y)
HOSTCORE_C_NAME(normcdfinvf, -M_SQRT2* inverse_error(2 * x, false), double x)
HOSTCORE_C_NAME(norm3df, std::hypot(std::hypot(x, y), z), double x, double y, double z)
HOSTCORE_C_NAME(rnorm3df, 1 / std::hypot(std::hypot(x, y), z), double x, double y, double z)
HOSTCORE_C_NAME(norm4df, std::hypot(std::hypot(x, y), std::hypot(z, w)), double x, double y,
                double z, double w)
#undef HOSTCORE_C_NAME

inline void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}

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
HOSTCORE_IN_FLOAT(Asinh, asinhf)
HOSTCORE_IN_FLOAT(Acosh, acoshf)
HOSTCORE_IN_FLOAT(Atanh, atanhf)
HOSTCORE_IN_FLOAT(Cbrt, cbrtf)
HOSTCORE_IN_FLOAT(Hypot, hypotf)
HOSTCORE_IN_FLOAT(Exp10, exp10f)
HOSTCORE_IN_FLOAT(Logb, logbf)
HOSTCORE_IN_FLOAT(Lgamma, lgammaf)
HOSTCORE_IN_FLOAT(Tgamma, tgammaf)
HOSTCORE_IN_FLOAT(CopySign, copysignf)
HOSTCORE_IN_FLOAT(Dim, fdimf)
HOSTCORE_IN_FLOAT(Fdim, fdimf)
HOSTCORE_IN_FLOAT(Scalbn, scalbnf)
HOSTCORE_IN_FLOAT(Remainder, remainderf)
HOSTCORE_IN_FLOAT(NextAfter, nextafterf)
HOSTCORE_IN_FLOAT(NearByInt, nearbyintf)
HOSTCORE_IN_FLOAT(Ldexp, ldexpf)
HOSTCORE_IN_FLOAT(Sinpi, sinpif)
HOSTCORE_IN_FLOAT(Cospi, cospif)
HOSTCORE_IN_FLOAT(Tanpi, tanpif)
HOSTCORE_IN_FLOAT(Erfinv, erfinvf)
HOSTCORE_IN_FLOAT(Erfcinv, erfcinvf)
HOSTCORE_IN_FLOAT(Erfcx, erfcxf)
HOSTCORE_IN_FLOAT(Normcdf, normcdff)
HOSTCORE_IN_FLOAT(Rcbrt, rcbrtf)
HOSTCORE_IN_FLOAT(Rhypot, rhypotf)

#undef HOSTCORE_IN_FLOAT

// Double holds the product of two 16-bit floats, so the sum is in effect rounded once.
template <class T>
T Fma(T a, hc::Scalar<T> b, hc::Scalar<T> c) {
  return sizeof(T) == 4 ? fmaf(a, b, c) : double{a} * b + c;
}

template <class T>
void Sincos(T x, T& sine, T& cosine) {
  sine = Sin(x);
  cosine = Cos(x);
}
template <class T>
void Sincospi(T x, T& sine, T& cosine) {
  sine = Sinpi(x);
  cosine = Cospi(x);
}
inline float Frexp(float x, int& exponent) { return frexpf(x, &exponent); }
inline float Modf(float x, float& whole) { return modff(x, &whole); }
inline float RemQuo(float x, float y, int* quotient) { return remquof(x, y, quotient); }
inline int Ilogb(float x) { return ilogbf(x); }

template <class Dst, class Src, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
Dst Cast(Src value, HOSTCORE_SITE) {
  constexpr bool kSaturates = saturation == SatMode::SAT;
  const Dst result = hc::convert_scalar<Dst>(value, mode, kSaturates || std::is_integral_v<Dst>);
  if constexpr (std::is_integral_v<Dst> && !kSaturates) {
    if (result != hc::convert_scalar<Dst>(value, mode, false))
      hc::note_guess(site, "Simt::Cast to an integer saturates, even with NO_SAT");
  }
  return result;
}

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
template <class T>
int32_t Clz(T x) {
  return x == 0 ? 8 * sizeof(T) : __builtin_clzll(static_cast<uint64_t>(x) << (64 - 8 * sizeof(T)));
}
template <class T>
int32_t Ffs(T x) {
  return __builtin_ffsll(static_cast<long long>(x));
}
template <class T>
requires std::is_unsigned_v<T> T Brev(T x) {
  T reversed = 0;
  for (uint32_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
// The upper half of the double-width product.
template <class T>
requires std::is_integral_v<T> T MulHi(T a, hc::Scalar<T> b) {
  return static_cast<T>(__extension__ static_cast<unsigned __int128>(a) * b >> 8 * sizeof(T));
}
// Division by a constant, with the multiplier and the shift that the host worked out for it.
template <class T>
requires std::is_integral_v<T> T UintDiv(T dividend, hc::Scalar<T> magic, hc::Scalar<T> shift) {
  const std::make_unsigned_t<T> bits = dividend;
  return (MulHi(bits, magic) + bits) >> shift;
}
inline bool IsNan(float x) { return std::isnan(x); }
inline bool IsInf(float x) { return std::isinf(x); }
inline bool IsFinite(float x) { return std::isfinite(x); }

}  // namespace AscendC::Simt

namespace AscendC {

// For UintDiv. The empty pack lets a kernel's own function of this name win.
template <class T, class... None>
void GetUintDivMagicAndShift(T& magic, T& shift, hc::Scalar<T> divisor, None...) {
  __extension__ using Wide = unsigned __int128;
  shift = 8 * sizeof(T) - Simt::Clz<T>(divisor - 1);
  magic = static_cast<T>((((Wide{1} << shift) - divisor) << 8 * sizeof(T)) / divisor + 1);
}

}  // namespace AscendC
