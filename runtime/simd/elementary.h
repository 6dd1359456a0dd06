#pragma once

#include <cmath>

#include "simd/exp_log.h"
#include "simd/rounding.h"

// The functions behind the high-level calls, good to a few ulp. The polynomials are minimax fits of
// relative error. Those that kernels seldom use are not inlined, so half and float share them.
namespace hostcore::simd::HOSTCORE_ISA {

inline constexpr float kHalfPi = 0x1.921fb6p0F;
inline constexpr float kHalfPiLow = -0x1.777a5cp-25F;
inline constexpr float kHalfPiLowest = -0x1.ee59dap-50F;

// x + x^3 (c0 + c1 x^2 + ...).
template <class... Coefficients>
inline Floats odd_series(Floats x, Coefficients... coefficients) {
  const Floats square = x * x;
  return fused_multiply_add(x * square, polynomial(square, coefficients...), x);
}

// Replaces the lanes that a vector formula does not reach with what `scalar` gives for them.
template <class Scalar>
inline Floats with_exceptions(Floats result, xsimd::batch_bool<float> beyond, Floats x, Floats y,
                              Scalar scalar) {
  if (!xsimd::any(beyond)) [[likely]]
    return result;
  const Native<float> wanted = native<float>(choose(beyond, Floats(1.0F), Floats(0.0F)));
  Native<float> lanes = native<float>(result);
  for (std::size_t i = 0; i < Floats::size; ++i) {
    if (wanted[i] != 0)
      lanes[i] = static_cast<float>(scalar(native<float>(x)[i], native<float>(y)[i]));
  }
  return from_native<float>(lanes);
}

[[gnu::noinline, gnu::flatten]] inline Floats erfc(Floats x) {
  const Floats size = at_most(magnitude_of(x), 10.25F);
  const Floats t = Floats(2.0F) / (Floats(2.0F) + size);
  const Floats scaled = t * polynomial(t - Floats(0.5F), 0.510791361F, 0.68716085F, 0.558942795F,
                                       0.145747185F, -0.172018752F, -0.103015162F, 0.0973634273F,
                                       0.0467554182F, -0.0677993596F, 0.011648803F);
  const Floats square = size * size;
  const Floats rounded_in = fused_multiply_add(negated(size), size, square);
  const Floats tail = fused_multiply_add(scaled, rounded_in, scaled) * exp(negated(square));
  return choose(x < Floats(0.0F), Floats(2.0F) - tail, tail);
}

// x = quarters x pi/2 + rest, for |x| up to kReach.
struct Angle {
  static constexpr float kReach = 65536;

  explicit Angle(Floats x) {
    const Floats shifter(0x1.8p23F);
    const Floats shifted = fused_multiply_add(x, Floats(0x1.45f306p-1F), shifter);
    quarters = bits_as<int>(shifted);
    Floats rest = x;
    rest = fused_multiply_add(shifter - shifted, Floats(kHalfPi), rest);
    rest = fused_multiply_add(shifter - shifted, Floats(kHalfPiLow), rest);
    rest = fused_multiply_add(shifter - shifted, Floats(kHalfPiLowest), rest);
    sine = odd_series(rest, -0.166666538F, 0.00833209511F, -0.0001950554F);
    cosine = polynomial(rest * rest, 1.0F, -0.5F, 0.0416666418F, -0.00138871302F, 2.44120802e-05F);
  }

  // sin(x + more x pi/2).
  Floats sine_after(int more) const {
    const Ints turn = quarters + Ints(more);
    return choose((turn & Ints(1)) == Ints(0), sine, cosine) ^ sign_of(bits_as<float>(turn << 30));
  }

  Ints quarters;
  Floats sine;  // of the rest
  Floats cosine;
};

inline Floats for_any_angle(Floats result, Floats x, double (*exact)(double)) {
  return with_exceptions(result, magnitude_of(x) > Floats(Angle::kReach), x, x,
                         [exact](float angle, float) { return exact(angle); });
}

[[gnu::noinline, gnu::flatten]] inline Floats sin(Floats x) {
  return for_any_angle(Angle(magnitude_of(x)).sine_after(0) ^ sign_of(x), x, ::sin);
}
[[gnu::noinline, gnu::flatten]] inline Floats cos(Floats x) {
  return for_any_angle(Angle(x).sine_after(1), x, ::cos);
}
[[gnu::noinline, gnu::flatten]] inline Floats tan(Floats x) {
  const Angle angle(magnitude_of(x));
  return for_any_angle((angle.sine_after(0) / angle.sine_after(1)) ^ sign_of(x), x, ::tan);
}

inline Floats half_pi_less(Floats x) { return Floats(kHalfPi) - (x - Floats(kHalfPiLow)); }

[[gnu::noinline, gnu::flatten]] inline Floats atan(Floats x) {
  const Floats size = magnitude_of(x);
  const auto steep = size > Floats(1.0F);
  const Floats angle = odd_series(choose(steep, Floats(1.0F) / size, size), -0.333331525F,
                                  0.199937686F, -0.142110243F, 0.106658928F, -0.0755199343F,
                                  0.0432094261F, -0.0163665209F, 0.00292035984F);
  return choose(steep, half_pi_less(angle), angle) | sign_of(x);
}

// asin of `size` up to 1/2, and above that half of its acos.
[[gnu::noinline, gnu::flatten]] inline Floats folded_asin(Floats size) {
  const Floats folded = xsimd::sqrt((Floats(1.0F) - size) * Floats(0.5F));
  return odd_series(choose(size > Floats(0.5F), folded, size), 0.166667521F, 0.0749531016F,
                    0.0454690196F, 0.0241855029F, 0.042157013F);
}

inline Floats asin(Floats x) {
  const Floats angle = folded_asin(magnitude_of(x));
  return choose(magnitude_of(x) > Floats(0.5F), half_pi_less(angle + angle), angle) | sign_of(x);
}

inline Floats acos(Floats x) {
  const Floats angle = folded_asin(magnitude_of(x));
  const Floats near_an_end = choose(x < Floats(0.0F), half_pi_less(angle), angle) * Floats(2.0F);
  return choose(magnitude_of(x) > Floats(0.5F), near_an_end, half_pi_less(angle | sign_of(x)));
}

[[gnu::noinline, gnu::flatten]] inline Floats sinh(Floats x) {
  const Floats size = magnitude_of(x);
  const Floats grown = exp_minus_one(at_most(size, 10.0F));
  const Floats small = (grown + grown / (grown + Floats(1.0F))) * Floats(0.5F);
  return choose(size < Floats(10.0F), small, exp<-1>(size)) | sign_of(x);
}

[[gnu::noinline, gnu::flatten]] inline Floats cosh(Floats x) {
  const Floats rising = exp<-1>(magnitude_of(x));
  return rising + Floats(0.25F) / rising;
}

// ln(1 + x) + doublings x ln 2.
[[gnu::noinline, gnu::flatten]] inline Floats ln_of_one_plus(Floats x, Floats doublings) {
  const Floats sum = Floats(1.0F) + x;
  const LogArgument argument(sum);
  const Floats exponent = argument.exponent + doublings;
  const Floats lost = error_of_sum(Floats(1.0F), x, sum) / sum;
  const Floats low = argument.ln_of_significand(exponent * Floats(kLn2Low) + lost);
  return with_log_limits(exponent * Floats(kLn2High) + low, sum);
}

// asinh and acosh are ln(1 + excess), until they are ln(2 x) and the excess could overflow.
inline Floats inverse_hyperbolic(Floats x, Floats excess) {
  const auto large = x > Floats(0x1p24F);
  return ln_of_one_plus(choose(large, x, excess), choose(large, Floats(1.0F), Floats(0.0F)));
}

inline Floats asinh(Floats x) {
  const Floats size = magnitude_of(x);
  const Floats root = xsimd::sqrt(Floats(1.0F) + x * x);
  return inverse_hyperbolic(size, size + x * x / (Floats(1.0F) + root)) | sign_of(x);
}

inline Floats acosh(Floats x) {
  const Floats above = choose(x < Floats(1.0F), Floats(kNan), x - Floats(1.0F));
  return inverse_hyperbolic(x, above + xsimd::sqrt(above * (x + Floats(1.0F))));
}

inline Floats atanh(Floats x) {
  const Floats size = magnitude_of(x);
  const Floats twice = ln_of_one_plus((size + size) / (Floats(1.0F) - size), Floats(0.0F));
  return (twice * Floats(0.5F)) | sign_of(x);
}

// Exact at powers of two.
[[gnu::noinline, gnu::flatten]] inline Floats log2(Floats x) {
  const LogArgument argument(x);
  return with_log_limits(fused_multiply_add(argument.ln_of_significand(Floats(0.0F)),
                                            Floats(0x1.715476p0F), argument.exponent),
                         x);
}

[[gnu::noinline, gnu::flatten]] inline Floats log10(Floats x) {
  const LogArgument argument(x);
  const Floats low =
      fused_multiply_add(argument.ln_of_significand(Floats(0.0F)), Floats(0.434294482F),
                         argument.exponent * Floats(-1.43209889e-8F));
  return with_log_limits(fused_multiply_add(argument.exponent, Floats(0.30103001F), low), x);
}

// Exact, with the sign of x.
[[gnu::noinline, gnu::flatten]] inline Floats fmod(Floats x, Floats y) {
  const Floats divisor = magnitude_of(y);
  const Floats quotient = round_toward_zero(magnitude_of(x) / divisor);
  const Floats rest = fused_multiply_add(negated(quotient), divisor, magnitude_of(x));
  const Floats result = choose(rest < Floats(0.0F), rest + divisor, rest) | sign_of(x);
  return with_exceptions(result, (quotient >= Floats(0x1p23F)) | (divisor == Floats(kInfinity)), x,
                         y, [](double a, double b) { return ::fmod(a, b); });
}

// 2^(y log2 |x|) in double, where the product keeps enough bits, for finite operands.
inline Floats power_of_magnitude(Floats x, Floats y) {
  typedef double Doubles __attribute__((vector_size(2 * kVectorBytes)));
  typedef std::uint64_t Longs __attribute__((vector_size(2 * kVectorBytes)));
  const LogArgument argument(magnitude_of(x));
  const Doubles fraction = __builtin_convertvector(native<float>(argument.fraction), Doubles);
  // ln(1 + f) = 2 atanh(f / (2 + f)).
  const Doubles s = fraction / (fraction + 2.0);
  const Doubles z = s * s;
  const Doubles series =
      1.0 + z * (1.0 / 3 + z * (0.2 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z / 13.0)))));
  const Doubles power = (__builtin_convertvector(native<float>(argument.exponent), Doubles) +
                         s * series * 2.8853900817779268) *
                        __builtin_convertvector(native<float>(y), Doubles);
  const Doubles shifted = power + (0x1.8p52 + 1023);
  const Doubles r = (power - (shifted - (0x1.8p52 + 1023))) * 0.6931471805599453;
  const Doubles high =
      1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880))));
  const Doubles result = (1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6 + r * (1.0 / 24 + r * high))))) *
                         reinterpret_cast<Doubles>(reinterpret_cast<Longs>(shifted) << 52);
  const Floats rough = from_native<float>(__builtin_convertvector(power, Native<float>));
  return choose(magnitude_of(rough) < Floats(200.0F),
                from_native<float>(__builtin_convertvector(result, Native<float>)),
                choose(rough > Floats(0.0F), Floats(kInfinity), Floats(0.0F)));
}

// With the special cases of C's pow.
[[gnu::noinline, gnu::flatten]] inline Floats power(Floats x, Floats y) {
  const Floats size = power_of_magnitude(x, y);
  const Floats half_y = y * Floats(0.5F);
  const Floats of_negative =
      choose(round_toward_zero(y) == y,
             choose(round_toward_zero(half_y) == half_y, size, negated(size)), Floats(kNan));
  const auto ordinary = (magnitude_of(x) > Floats(0.0F)) & (magnitude_of(x) < Floats(kInfinity)) &
                        (magnitude_of(y) < Floats(kInfinity));
  return with_exceptions(choose(x < Floats(0.0F), of_negative, size), !ordinary, x, y,
                         [](double a, double b) { return ::pow(a, b); });
}

}  // namespace hostcore::simd::HOSTCORE_ISA
