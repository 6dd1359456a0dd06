#pragma once

#ifdef HOSTCORE_RECORDS
#include "simd/fused/recorded.h"
#else
#include "simd/host_ops.h"
#endif

// Float operations that give the same bits on every instruction set, but for which NaN they give.
// This header, and those that include nothing else, also build with vectors that only record.
namespace hostcore::simd::HOSTCORE_ISA {

inline constexpr float kInfinity = __builtin_inff();
inline constexpr float kNan = __builtin_nanf("");

inline Floats floats_of_bits(std::int32_t bits) { return bits_as<float>(Ints(bits)); }
inline Floats magnitude_of(Floats value) { return value & floats_of_bits(0x7FFFFFFF); }
inline Floats sign_of(Floats value) { return value & floats_of_bits(INT32_MIN); }
// On AVX-512, xsimd 8 subtracts from zero, which never gives -0.
inline Floats negated(Floats value) { return value ^ floats_of_bits(INT32_MIN); }

// Which NaN an operation gives differs between instruction sets, so every result gets this one.
inline Floats canonical(Floats value) {
  return choose(is_nan(value), floats_of_bits(0x7FC00000), value);
}

// NaN stays NaN. The bounds are neither NaN nor zero.
inline Floats at_most(Floats value, float most) { return host_min(Floats(most), value); }
inline Floats clamp(Floats value, float least, float most) {
  return at_most(host_max(Floats(least), value), most);
}

// NaN wins, and +0 is above -0.
inline Floats minimum(Floats a, Floats b) { return host_min(a, b) | host_min(b, a); }
inline Floats maximum(Floats a, Floats b) {
  // Either order gives the answer, unless they differ: in a zero's sign, or in one being NaN.
  const Floats one = host_max(a, b);
  const Floats other = host_max(b, a);
  return (one | other) ^ sign_of(one ^ other);
}

// What rounding took from a + b, exactly.
template <class Values>
inline Values error_of_sum(Values a, Values b, Values sum) {
  const Values from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// a + b, cut short and with its last bit set if inexact. Rounding this to a format at least two
// bits narrower equals rounding the exact sum.
inline Floats add_rounding_to_odd(Floats a, Floats b) {
  const Floats sum = a + b;
  const Floats error = error_of_sum(a, b, sum);
  const Ints odd = (bits_as<int>(sum) + (bits_as<int>(sum ^ error) >> 31)) | Ints(1);
  return choose(magnitude_of(error) > Floats(0.0F), bits_as<float>(odd), sum);
}

// Each is sign-extended. A NaN that is not canonical could round to a number.
inline Ints nearest_bfloats(Floats value) {
  const Ints bits = bits_as<int>(value);
  return (bits + Ints(0x7FFF) + ((bits >> 16) & Ints(1))) >> 16;
}

// c0 + c1 x + c2 x^2 + ...
template <class... Higher>
inline Floats polynomial([[maybe_unused]] Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return Floats(lowest);
  } else {
    return fused_multiply_add(polynomial(x, higher...), x, Floats(lowest));
  }
}

}  // namespace hostcore::simd::HOSTCORE_ISA
