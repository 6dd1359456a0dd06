#pragma once

#include "simd/exp_log.h"

// The activations among the high-level calls, good to a few ulp.
namespace hostcore::simd::HOSTCORE_ISA {

// x / (1 + exp(-y)).
inline Floats times_sigmoid(Floats x, Floats y) { return x / one_plus_exp(negated(y)); }

inline Floats sigmoid(Floats x) { return times_sigmoid(Floats(1.0F), x); }
inline Floats silu(Floats x) { return times_sigmoid(x, x); }
inline Floats faster_gelu(Floats x) { return times_sigmoid(x, x * Floats(1.702F)); }

inline Floats gelu(Floats x) {
  constexpr float kSlope = 1.595769122F;
  return x / one_plus_exp(x * polynomial(x * x, -kSlope, -kSlope * 0.044715F));
}

inline Floats faster_gelu_v2(Floats x) {
  const Floats distance = at_most(magnitude_of(x * Floats(0.7071F)), 1.769F) - Floats(1.769F);
  const Floats half_step = polynomial(distance * distance, 0.5F, -0.1444F);
  return x * ((half_step ^ sign_of(x + Floats(1e-12F))) + Floats(0.5F));
}

inline Floats tanh(Floats x) {
  const Floats grown = exp_minus_one(at_most(magnitude_of(x + x), 20.0F));
  return (grown / (grown + Floats(2.0F))) | sign_of(x);
}

inline Floats erf(Floats x) {
  // From here on erf rounds to 1.
  constexpr float kFlat = 3.92F;
  const Floats size = magnitude_of(x);
  const Floats square = size * size;
  const Floats ratio = polynomial(square, 1.12837911F, 0.19040218F, 0.0527481884F, 0.00376544497F,
                                  0.000284880778F, 2.05014271e-06F) /
                       polynomial(square, 1.0F, 0.502072275F, 0.11410737F, 0.0149688674F,
                                  0.00116249768F, 3.80921956e-05F);
  return choose(size >= Floats(kFlat), Floats(1.0F), at_most(size * ratio, 1.0F)) | sign_of(x);
}

inline constexpr auto kSwish = [](auto in) { return times_sigmoid(in.src0, in.src0 * in.scalar); };

}  // namespace hostcore::simd::HOSTCORE_ISA
