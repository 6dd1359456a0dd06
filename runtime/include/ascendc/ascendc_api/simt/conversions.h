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

HOSTCORE_CONVERSIONS(__float2half, float, half)
HOSTCORE_CONVERSIONS(__float2bfloat16, float, bfloat16_t)
HOSTCORE_CONVERSIONS(__float2int, float, int32_t)
HOSTCORE_CONVERSIONS(__float2uint, float, uint32_t)
HOSTCORE_CONVERSIONS(__float2ll, float, int64_t)
HOSTCORE_CONVERSIONS(__float2ull, float, uint64_t)
HOSTCORE_CONVERSIONS(__int2float, int32_t, float)
HOSTCORE_CONVERSIONS(__uint2float, uint32_t, float)
HOSTCORE_CONVERSIONS(__ll2float, int64_t, float)
HOSTCORE_CONVERSIONS(__ull2float, uint64_t, float)
HOSTCORE_CONVERSIONS(__half2int, half, int32_t)
HOSTCORE_CONVERSIONS(__int2half, int32_t, half)
HOSTCORE_CONVERSIONS(__bfloat162int, bfloat16_t, int32_t)
HOSTCORE_CONVERSIONS(__int2bfloat16, int32_t, bfloat16_t)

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
inline uint32_t __float_as_uint(float x) { return hostcore::detail::same_bits<uint32_t>(x); }
inline int32_t __float_as_int(float x) { return hostcore::detail::same_bits<int32_t>(x); }
inline float __uint_as_float(uint32_t x) { return hostcore::detail::same_bits<float>(x); }
inline float __int_as_float(int32_t x) { return hostcore::detail::same_bits<float>(x); }
inline uint16_t __half_as_ushort(half x) { return x.bits(); }
inline half __ushort_as_half(uint16_t x) { return half::from_bits(x); }
inline uint16_t __bfloat16_as_ushort(bfloat16_t x) { return x.bits(); }
inline bfloat16_t __ushort_as_bfloat16(uint16_t x) { return bfloat16_t::from_bits(x); }
