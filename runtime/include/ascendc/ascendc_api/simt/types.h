#pragma once

#include "ascendc_api/small_types.h"

namespace hostcore::detail {

template <class T>
struct alignas(2 * sizeof(T)) Two {
  friend Two operator+(Two a, Two b) { return {T(a.x + b.x), T(a.y + b.y)}; }
  friend Two operator-(Two a, Two b) { return {T(a.x - b.x), T(a.y - b.y)}; }
  friend Two operator*(Two a, Two b) { return {T(a.x * b.x), T(a.y * b.y)}; }
  friend Two operator/(Two a, Two b) { return {T(a.x / b.x), T(a.y / b.y)}; }
  Two& operator+=(Two other) { return *this = *this + other; }
  Two& operator-=(Two other) { return *this = *this - other; }
  Two& operator*=(Two other) { return *this = *this * other; }
  Two operator-() const { return {T(-x), T(-y)}; }

  T x, y;
};

template <class T>
struct Three {
  T x, y, z;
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

// SIMT kernels often declare their outputs volatile, and the device's C++17 lets += change those.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wdeprecated-volatile"
#else
#pragma GCC diagnostic ignored "-Wvolatile"
#endif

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
HOSTCORE_ON_VOLATILE(auto, +, return value + b)
HOSTCORE_ON_VOLATILE(auto, -, return value - b)
HOSTCORE_ON_VOLATILE(auto, *, return value * b)
HOSTCORE_ON_VOLATILE(auto, /, return value / b)
HOSTCORE_ON_VOLATILE(bool, ==, return value == std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, <, return value < std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, >, return value > std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, <=, return value <= std::remove_cv_t<Other>(b))
HOSTCORE_ON_VOLATILE(bool, >=, return value >= std::remove_cv_t<Other>(b))
#undef HOSTCORE_ON_VOLATILE

}  // namespace hostcore::numbers

using half2 = hostcore::detail::Two<half>;
using bfloat16x2_t = hostcore::detail::Two<bfloat16_t>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

#define HOSTCORE_TUPLES(name, T)                                     \
  using name##2 = hostcore::detail::Two<T>;                          \
  using name##3 = hostcore::detail::Three<T>;                        \
  using name##4 = hostcore::detail::Four<T>;                         \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
HOSTCORE_TUPLES(float, float)
HOSTCORE_TUPLES(char, int8_t)
HOSTCORE_TUPLES(uchar, uint8_t)
HOSTCORE_TUPLES(short, int16_t)
HOSTCORE_TUPLES(ushort, uint16_t)
HOSTCORE_TUPLES(int, int32_t)
HOSTCORE_TUPLES(uint, uint32_t)
HOSTCORE_TUPLES(long, int64_t)
HOSTCORE_TUPLES(ulong, uint64_t)
HOSTCORE_TUPLES(longlong, long long)
HOSTCORE_TUPLES(ulonglong, unsigned long long)
#undef HOSTCORE_TUPLES

inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
inline half2 make_half2(half x, half y) { return {x, y}; }
