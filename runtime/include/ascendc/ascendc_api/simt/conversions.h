#pragma once

#include "ascendc_api/registers/arithmetic.h"
#include "ascendc_api/simt/types.h"
#include "hostcore/detail/simt.h"

// The conversions of SIMT functions.
namespace hostcore::detail {

template <class Dst, class Src>
Dst convert_scalar(Src value, AscendC::RoundMode mode, bool saturates) {
  const std::uint64_t bits = convert_bits(scalar_bits(value), dtype_of<Src>, dtype_of<Dst>,
                                          static_cast<std::uint8_t>(mode), saturates);
  return same_bits<Dst>(bits);
}

}  // namespace hostcore::detail

// The suffix is the rounding: to nearest even, toward zero, down, up, or with ties away from zero.
#define HOSTCORE_ROUNDED(name, Src, Dst, MODE)                                       \
  inline Dst name(Src x) {                                                           \
    return hostcore::detail::convert_scalar<Dst>(x, AscendC::RoundMode::CAST_##MODE, \
                                                 std::is_integral_v<Dst>);           \
  }
#define HOSTCORE_CONVERSIONS(name, Src, Dst)   \
  HOSTCORE_ROUNDED(name##_rn, Src, Dst, RINT)  \
  HOSTCORE_ROUNDED(name##_rz, Src, Dst, TRUNC) \
  HOSTCORE_ROUNDED(name##_rd, Src, Dst, FLOOR) \
  HOSTCORE_ROUNDED(name##_ru, Src, Dst, CEIL)  \
  HOSTCORE_ROUNDED(name##_rna, Src, Dst, ROUND)

#define HOSTCORE_BOTH_WAYS(one, One, other, Other)    \
  HOSTCORE_CONVERSIONS(__##one##2##other, One, Other) \
  HOSTCORE_CONVERSIONS(__##other##2##one, Other, One)
#define HOSTCORE_WITH_INTEGERS(name, T)       \
  HOSTCORE_BOTH_WAYS(name, T, int, int32_t)   \
  HOSTCORE_BOTH_WAYS(name, T, uint, uint32_t) \
  HOSTCORE_BOTH_WAYS(name, T, ll, int64_t)    \
  HOSTCORE_BOTH_WAYS(name, T, ull, uint64_t)

HOSTCORE_WITH_INTEGERS(float, float)
HOSTCORE_WITH_INTEGERS(half, half)
HOSTCORE_WITH_INTEGERS(bfloat16, bfloat16_t)
HOSTCORE_BOTH_WAYS(half, half, bfloat16, bfloat16_t)
HOSTCORE_CONVERSIONS(__float2half, float, half)
HOSTCORE_CONVERSIONS(__float2bfloat16, float, bfloat16_t)
HOSTCORE_CONVERSIONS(__float2float, float, float)
HOSTCORE_ROUNDED(__float2half_ro, float, half, ODD)

#undef HOSTCORE_BOTH_WAYS
#undef HOSTCORE_WITH_INTEGERS
#undef HOSTCORE_ROUNDED
#undef HOSTCORE_CONVERSIONS

inline float __half2float(half x) { return x; }
inline half __float2half(float x) { return x; }
inline float __bfloat162float(bfloat16_t x) { return x; }
inline bfloat16_t __float2bfloat16(float x) { return x; }
inline float2 __half22float2(half2 v) { return {v.x, v.y}; }
inline half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline bfloat16x2_t __floats2bfloat162_rn(float x, float y) { return {x, y}; }
template <class T>
float __low2float(hostcore::detail::Two<T> v) {
  return v.x;
}
template <class T>
float __high2float(hostcore::detail::Two<T> v) {
  return v.y;
}
inline float2 __bfloat1622float2(bfloat16x2_t v) { return {v.x, v.y}; }
inline bfloat16x2_t __float22bfloat162_rn(float2 v) { return {v.x, v.y}; }
inline half2 __half2half2(half x) { return {x, x}; }
inline half2 __float2half2_rn(float x) { return {x, x}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half __low2half(half2 v) { return v.x; }
inline half __high2half(half2 v) { return v.y; }
inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
inline bfloat16x2_t __float2bfloat162_rn(float x) { return {x, x}; }
inline bfloat16x2_t __halves2bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
inline bfloat16_t __low2bfloat16(bfloat16x2_t v) { return v.x; }
inline bfloat16_t __high2bfloat16(bfloat16x2_t v) { return v.y; }
inline uint32_t __float_as_uint(float x) { return hostcore::detail::same_bits<uint32_t>(x); }
inline int32_t __float_as_int(float x) { return hostcore::detail::same_bits<int32_t>(x); }
inline float __uint_as_float(uint32_t x) { return hostcore::detail::same_bits<float>(x); }
inline float __int_as_float(int32_t x) { return hostcore::detail::same_bits<float>(x); }
inline int16_t __half_as_short(half x) { return x.bits(); }
inline half __short_as_half(int16_t x) { return half::from_bits(x); }
inline uint16_t __half_as_ushort(half x) { return x.bits(); }
inline half __ushort_as_half(uint16_t x) { return half::from_bits(x); }
inline uint16_t __bfloat16_as_ushort(bfloat16_t x) { return x.bits(); }
inline bfloat16_t __ushort_as_bfloat16(uint16_t x) { return bfloat16_t::from_bits(x); }
