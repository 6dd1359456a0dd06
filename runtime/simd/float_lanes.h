#pragma once

#include "simd/exp_log.h"

// The lane functions of the basic instructions on floats. Halves are computed in float, which is
// wide enough that rounding twice equals rounding once for +, -, x, / and sqrt.
namespace hostcore::simd::HOSTCORE_ISA {

// Against a scalar, what its sign or its being NaN means for the result is worked out only once.
inline Floats nan_of(Floats scalar) { return choose(is_nan(scalar), Floats(kNan), Floats(0.0F)); }

inline Floats at_least_scalar(Floats x, Floats scalar) {
  return (host_max(scalar, x) & (scalar | floats_of_bits(0x7FFFFFFF))) | nan_of(scalar);
}

inline Floats at_most_scalar(Floats x, Floats scalar) {
  return host_min(scalar, x) | (sign_of(scalar) | nan_of(scalar));
}

template <class Values>
Values relu(Values x) {
  const Values zero(typename Values::value_type{0});
  return choose(x <= zero, zero, x);
}

// a * b + c, rounded once. The product of two halves is exact in float.
template <class In>
Floats multiply_add(Floats a, Floats b, Floats c) {
  if constexpr (In::kToHalf) return add_rounding_to_odd(a * b, c);
  return In::kFromHalf ? a * b + c : fused_multiply_add(a, b, c);
}

inline constexpr auto kAdd = [](auto in) { return in.src0 + in.src1; };
inline constexpr auto kSub = [](auto in) { return in.src0 - in.src1; };
inline constexpr auto kMul = [](auto in) { return in.src0 * in.src1; };
inline constexpr auto kDiv = [](auto in) { return in.src0 / in.src1; };
inline constexpr auto kMax = [](auto in) { return maximum(in.src0, in.src1); };
inline constexpr auto kMin = [](auto in) { return minimum(in.src0, in.src1); };
inline constexpr auto kAddRelu = [](auto in) { return relu(in.src0 + in.src1); };
inline constexpr auto kSubRelu = [](auto in) { return relu(in.src0 - in.src1); };

inline constexpr auto kAdds = [](auto in) { return in.src0 + in.scalar; };
inline constexpr auto kMuls = [](auto in) { return in.src0 * in.scalar; };
inline constexpr auto kMaxs = [](auto in) { return at_least_scalar(in.src0, in.scalar); };
inline constexpr auto kMins = [](auto in) { return at_most_scalar(in.src0, in.scalar); };
inline constexpr auto kLeakyRelu = [](auto in) {
  return choose(in.src0 < Floats(0.0F), in.src0 * in.scalar, in.src0);
};

inline constexpr auto kExp = [](auto in) { return exp(in.src0); };
inline constexpr auto kExpOfModerate = [](auto in) { return exp_of_moderate(in.src0); };
inline constexpr auto kLn = [](auto in) { return ln(in.src0); };
inline constexpr auto kSqrt = [](auto in) { return square_root(in.src0); };

inline constexpr auto kMulAddDst = []<class In>(In in) {
  return multiply_add<In>(in.src0, in.src1, in.dst);
};
inline constexpr auto kFusedMulAdd = []<class In>(In in) {
  return multiply_add<In>(in.src0, in.dst, in.src1);
};
inline constexpr auto kFusedMulAddRelu = [](auto in) { return relu(kFusedMulAdd(in)); };
inline constexpr auto kAxpy = []<class In>(In in) {
  return multiply_add<In>(in.src0, in.scalar, in.dst);
};

}  // namespace hostcore::simd::HOSTCORE_ISA
