#pragma once

#include "simd/float_ops.h"

// exp and ln within 1 ulp, subnormals included. The polynomials are minimax fits of relative error.
namespace hostcore::simd::HOSTCORE_ISA {

// The high part has 16 bits, so its product with any exponent is exact.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;

// x = n ln 2 + rest, with |rest| at most half of ln 2.
struct ExpArgument {
  ExpArgument(Floats x, float bias) {
    // Adding 1.5 x 2^23 rounds to an integer and leaves it in the low bits.
    const Floats shifter(0x1.8p23F + bias);
    const Floats shifted = fused_multiply_add(x, Floats(0x1.715476p0F), shifter);
    const Floats n = shifted - shifter;
    biased_n = bits_as<int>(shifted);
    rest = fused_multiply_add(n, Floats(-kLn2Low), fused_multiply_add(n, Floats(-kLn2High), x));
  }

  // (exp(rest) - 1) / rest.
  Floats slope() const {
    return polynomial(rest, 1.0F, 0.49999994F, 0.166665211F, 0.0416682661F, 0.0083686756F,
                      0.00138207432F);
  }
  Floats exp_of_rest() const { return fused_multiply_add(slope(), rest, Floats(1.0F)); }

  Ints biased_n;  // n + bias, in the low 9 bits
  Floats rest;
};

inline Floats power_of_two(Ints biased_exponent) { return bits_as<float>(biased_exponent << 23); }

// exp(x) x 2^kShift.
template <int kShift = 0>
inline Floats exp(Floats x) {
  const ExpArgument argument(clamp(x, -104.0F, 90.0F), 2 * 127 + kShift);
  // Two factors, since one cannot reach the subnormals or the overflow.
  const Ints first = argument.biased_n >> 1;
  return argument.exp_of_rest() * power_of_two(first) * power_of_two(argument.biased_n - first);
}

// The same bits as exp, where the result is a normal number.
inline constexpr int kModerateExponent = 86;
inline Floats exp_of_moderate(Floats x) {
  // The bias is even, as exp's is, so that n's ties round the same way.
  const ExpArgument argument(x, 0);
  return bits_as<float>(bits_as<int>(argument.exp_of_rest()) + (argument.biased_n << 23));
}

// 1 + exp(x). Adding 1 hides small results, so one factor is enough; it is infinite from x = 88.4.
inline Floats one_plus_exp(Floats x) {
  const ExpArgument argument(clamp(x, -87.0F, 89.0F), 127);
  return fused_multiply_add(argument.exp_of_rest(), power_of_two(argument.biased_n), Floats(1.0F));
}

// exp(x) - 1, for x from 0 to 80.
inline Floats exp_minus_one(Floats x) {
  const ExpArgument argument(x, 127);
  const Floats scale = power_of_two(argument.biased_n);
  return fused_multiply_add(argument.slope() * argument.rest, scale, scale - Floats(1.0F));
}

// x = 2^exponent (1 + fraction), with 1 + fraction between the roots of 1/2 and 2.
struct LogArgument {
  explicit LogArgument(Floats x) {
    const auto subnormal = x < Floats(0x1p-126F);
    const Ints bits = bits_as<int>(choose(subnormal, x * Floats(0x1p23F), x));
    const Ints power = (bits - Ints(0x3F3504F3)) >> 23;
    exponent = to_floats(power) - choose(subnormal, Floats(23.0F), Floats(0.0F));
    fraction = bits_as<float>(bits - (power << 23)) - Floats(1.0F);
  }

  // ln(1 + fraction) + small, with no rounding in between that matters.
  Floats ln_of_significand(Floats small) const {
    const Floats curve =
        polynomial(fraction, -0.499999881F, 0.333333254F, -0.250016034F, 0.200020075F,
                   -0.166086674F, 0.141809359F, -0.13245289F, 0.129109621F, -0.0762456283F);
    return fraction + fused_multiply_add(fraction * fraction, curve, small);
  }

  Floats exponent;
  Floats fraction;
};

// `logarithm` where x is positive and finite, and otherwise what every logarithm gives.
inline Floats with_log_limits(Floats logarithm, Floats x) {
  const Floats not_positive = choose(x == Floats(0.0F), Floats(-kInfinity), Floats(kNan));
  return choose(x > Floats(0.0F), choose(x == Floats(kInfinity), x, logarithm), not_positive);
}

inline Floats ln(Floats x) {
  const LogArgument argument(x);
  const Floats low = argument.ln_of_significand(argument.exponent * Floats(kLn2Low));
  return with_log_limits(fused_multiply_add(argument.exponent, Floats(kLn2High), low), x);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
