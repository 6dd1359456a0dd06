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
  __builtin_memcpy(&result, &value, sizeof(result));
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
inline half2 make_half2(half x, half y) { return {x, y}; }
