#pragma once

#include <cstdlib>
#include <limits>

// A third of a small kernel's build, so `hostcore cc` gives it only to the sources that use it.
#ifndef HOSTCORE_CC
#include <cmath>
#endif

#include "ascendc_api/dialect.h"

// Kernels often define helpers with these very names, so each of ours is written to lose overload
// resolution to theirs: by an empty parameter pack, or by a conversion on every argument.
namespace hostcore::detail {

struct AnyCount {
  template <class T>
  requires std::is_convertible_v<T, uint32_t>
  constexpr AnyCount(const T& given) : value(static_cast<uint32_t>(given)) {}
  uint32_t value;
};

template <class T>
concept Number = std::is_convertible_v<T, float>;

template <class A, class B>
using Common = std::conditional_t<std::is_same_v<A, B>, A, decltype(A() + B())>;

template <class T>
concept NarrowFloat =
    std::is_same_v<T, float> || std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

}  // namespace hostcore::detail

// Without this, the lowest() that starts a search for a maximum would quietly be 0.
template <int kExponentBits>
struct std::numeric_limits<hostcore::numbers::Float16Format<kExponentBits>> {
  using T = hostcore::numbers::Float16Format<kExponentBits>;

  static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
  static constexpr bool is_exact = false, has_infinity = true, has_quiet_NaN = true;
  static constexpr int radix = 2, digits = 16 - kExponentBits;
  static constexpr int max_exponent = 1 << (kExponentBits - 1), min_exponent = 3 - max_exponent;

  static constexpr T(min)() { return T::from_bits(1 << (digits - 1)); }
  static constexpr T(max)() { return T::from_bits(infinity().bits() - 1); }
  static constexpr T lowest() { return -(max)(); }
  static constexpr T denorm_min() { return T::from_bits(1); }
  static constexpr T epsilon() { return 1.0F / (1 << (digits - 1)); }
  static constexpr T infinity() { return __builtin_inff(); }
  static constexpr T quiet_NaN() { return __builtin_nanf(""); }
};

// The parentheses keep a kernel's own min and max macros out.
template <hostcore::detail::Number A, hostcore::detail::Number B, class... None>
requires(sizeof...(None) == 0) constexpr auto(min)(A a, B b, None...) {
  using Result = hostcore::detail::Common<A, B>;
  return Result(b) < Result(a) ? Result(b) : Result(a);
}

template <hostcore::detail::Number A, hostcore::detail::Number B, class... None>
requires(sizeof...(None) == 0) constexpr auto(max)(A a, B b, None...) {
  using Result = hostcore::detail::Common<A, B>;
  return Result(a) < Result(b) ? Result(b) : Result(a);
}

// The C library's would widen a float to double, and cut abs's argument down to an int.
template <class T, class... None>
requires(hostcore::detail::NarrowFloat<T> && sizeof...(None) == 0) T(sqrt)
(T value, None...) { return __builtin_sqrtf(value); }

template <class T, class... None>
requires((hostcore::detail::NarrowFloat<T> || std::is_signed_v<T>)&&sizeof...(None) ==
         0) constexpr T(abs)(T value, None...) {
  return value <= 0 ? T(0 - value) : value;
}

namespace AscendC {

// All give 0 for a divisor of 0.
constexpr uint32_t DivCeil(hc::AnyCount a, hc::AnyCount b) {
  return b.value == 0 ? 0 : a.value / b.value + (a.value % b.value != 0 ? 1 : 0);
}
constexpr uint32_t Ceil(hc::AnyCount a, hc::AnyCount b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(hc::AnyCount a, hc::AnyCount b) { return DivCeil(a, b) * b.value; }
constexpr uint32_t ConstCeil(hc::AnyCount a, hc::AnyCount b) { return DivCeil(a, b); }
constexpr int32_t CeilDivision(hc::AnyCount a, hc::AnyCount b) {
  return static_cast<int32_t>(DivCeil(a, b));
}

// The index of the lowest bit that equals `bit`, or -1.
template <int bit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  static_assert(bit == 0 || bit == 1, "ScalarGetSFFValue looks for a 0 or a 1");
  return __builtin_ffsll(static_cast<long long>(bit == 1 ? value : ~value)) - 1;
}

template <int bit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  static_assert(bit == 0 || bit == 1, "ScalarGetCountOfValue counts 0s or 1s");
  return __builtin_popcountll(bit == 1 ? value : ~value);
}

constexpr int64_t ScalarCountLeadingZero(uint64_t value) {
  return value == 0 ? 64 : __builtin_clzll(value);
}

// Not counting the sign bit itself; -1 when every bit is the same.
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

// The same three under their newer names.
template <int bit>
constexpr int64_t GetSFFValue(uint64_t value) {
  return ScalarGetSFFValue<bit>(value);
}
template <int bit>
constexpr int64_t GetBitCount(uint64_t value) {
  return ScalarGetCountOfValue<bit>(value);
}
constexpr int64_t CountLeadingZero(uint64_t value) { return ScalarCountLeadingZero(value); }

}  // namespace AscendC
