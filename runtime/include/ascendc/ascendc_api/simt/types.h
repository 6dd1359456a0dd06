#pragma once

#include "ascendc_api/small_types.h"

namespace hostcore::detail {

template <class T>
struct alignas(2 * sizeof(T)) Two {
  friend Two operator+(Two a, Two b) { return {T(a.x + b.x), T(a.y + b.y)}; }
  friend Two operator-(Two a, Two b) { return {T(a.x - b.x), T(a.y - b.y)}; }
  friend Two operator*(Two a, Two b) { return {T(a.x * b.x), T(a.y * b.y)}; }
  friend Two operator/(Two a, Two b) { return {T(a.x / b.x), T(a.y / b.y)}; }
  Two operator-() const { return {T(-x), T(-y)}; }

  T x, y;
};

template <class T>
struct Four {
  T x, y, z, w;
};

template <class To, class From>
To same_bits(From value) {
  To result;
  __builtin_memcpy(static_cast<void*>(&result), &value, sizeof(result));
  return result;
}

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return a + b;
  }
}

}  // namespace hostcore::detail

// SIMT kernels often declare their outputs volatile.
namespace hostcore::numbers {

#define HOSTCORE_ON_VOLATILE(Result, sign, ...)                                         \
  template <class T, class Other>                                                       \
  requires(std::is_volatile_v<T> && std::is_class_v<T> && is_float(dtype_of<T>)) Result \
  operator sign(T& a, const Other& b) {                                                 \
    std::remove_cv_t<T> value(a);                                                       \
    __VA_ARGS__;                                                                        \
  }
HOSTCORE_ON_VOLATILE(void, +=, a = value + b)
HOSTCORE_ON_VOLATILE(void, -=, a = value - b)
HOSTCORE_ON_VOLATILE(void, *=, a = value * b)
HOSTCORE_ON_VOLATILE(void, /=, a = value / b)
HOSTCORE_ON_VOLATILE(bool, <, return value < std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, >, return value > std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, <=, return value <= std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, >=, return value >= std::remove_cv_t<Other>(b))
#undef HOSTCORE_ON_VOLATILE

}  // namespace hostcore::numbers

using half2 = hostcore::detail::Two<half>;
using bfloat16x2_t = hostcore::detail::Two<bfloat16_t>;
using float2 = hostcore::detail::Two<float>;
using int2 = hostcore::detail::Two<int32_t>;
using uint2 = hostcore::detail::Two<uint32_t>;
using float4 = hostcore::detail::Four<float>;
using int4 = hostcore::detail::Four<int32_t>;
using uint4 = hostcore::detail::Four<uint32_t>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;

inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline int2 make_int2(int32_t x, int32_t y) { return {x, y}; }
inline uint2 make_uint2(uint32_t x, uint32_t y) { return {x, y}; }
inline int4 make_int4(int32_t x, int32_t y, int32_t z, int32_t w) { return {x, y, z, w}; }
inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w) { return {x, y, z, w}; }
inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
inline half2 make_half2(half x, half y) { return {x, y}; }
