#pragma once

#include <cstdint>

#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 10
#error "hostcore needs GCC 10 or later, or clang 14 or later"
#endif

// Between floating-point values and their bits, in constant expressions too. GCC 10 has no
// bit_cast, so there a constant is worked out by arithmetic.
namespace hostcore::detail {

constexpr float float_of_bits(std::uint32_t bits) {
#if defined(__clang__) || __GNUC__ > 10
  return __builtin_bit_cast(float, bits);
#else
  float value = 0;
  if (!__builtin_is_constant_evaluated()) {
    __builtin_memcpy(&value, &bits, sizeof(value));
    return value;
  }
  const int field = bits >> 23 & 0xFF;
  const std::uint32_t fraction = bits & 0x7FFFFF;
  if (field == 0xFF) {
    value = fraction == 0 ? __builtin_inff() : __builtin_nanf("");
  } else {
    value = __builtin_ldexpf(field == 0 ? 2 * fraction : fraction + 0x800000, field - 150);
  }
  return bits >> 31 != 0 ? -value : value;
#endif
}

// Not for NaN. In a GCC 10 constant, a subnormal counts as zero.
constexpr std::uint64_t bits_of_double(double value) {
#if defined(__clang__) || __GNUC__ > 10
  return __builtin_bit_cast(std::uint64_t, value);
#else
  std::uint64_t bits = 0;
  if (!__builtin_is_constant_evaluated()) {
    __builtin_memcpy(&bits, &value, sizeof(bits));
    return bits;
  }
  const double magnitude = __builtin_fabs(value);
  if (magnitude > __DBL_MAX__) {
    bits = 0x7FFULL << 52;
  } else if (magnitude >= __DBL_MIN__) {
    const int exponent = __builtin_ilogb(magnitude);
    bits = (std::uint64_t(exponent + 1022) << 52) +
           std::uint64_t(__builtin_ldexp(magnitude, 52 - exponent));
  }
  return __builtin_signbit(value) ? bits | 1ULL << 63 : bits;
#endif
}

}  // namespace hostcore::detail
