#include <numbers>

#include "simd/activations.h"
#include "simd/elementary.h"
#include "simd/table.h"

// The element-wise high-level calls. Halves are computed in float and rounded once.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

Floats fraction_of(Floats x) { return x - round_toward_zero(x); }
Floats signum(Floats x) {
  return choose(magnitude_of(x) > Floats(0.0F), Floats(1.0F) | sign_of(x), Floats(0.0F));
}
Floats times_gelu(Floats x, Floats gate) { return x * gelu(gate); }
Floats times_relu(Floats x, Floats gate) { return x * maximum(gate, Floats(0.0F)); }

// The gamma functions are rare, so each lane is computed by itself, in double.
[[gnu::noinline]] Floats lane_by_lane(Floats x, double (*function)(double)) {
  Native<float> lanes = native<float>(x);
  for (std::size_t i = 0; i < Floats::size; ++i) lanes[i] = static_cast<float>(function(lanes[i]));
  return from_native<float>(lanes);
}

Floats log_gamma(Floats x) {
  return lane_by_lane(x, [](double lane) {
    int sign = 0;
    return ::lgamma_r(lane, &sign);
  });
}

double digamma_of(double x) {
  using std::numbers::pi;
  if (x == 0) return -1 / x;
  if (x < 0) {
    const double fraction = x - ::floor(x);
    return fraction > 0 ? digamma_of(1 - x) - pi / ::tan(pi * fraction) : kNan;
  }
  double sum = 0;
  for (; x < 16; ++x) sum -= 1 / x;
  const double z = 1 / (x * x);
  return sum + ::log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z / 240)));
}
Floats digamma(Floats x) { return lane_by_lane(x, digamma_of); }

constexpr auto kSwiGlu = [](auto in) {
  const Floats beta = floats_of_bits(static_cast<std::int32_t>(in.scalar_bits));
  return in.src0 * times_sigmoid(in.src1, in.src1 * beta);
};
constexpr auto kXor = [](auto in) { return in.src0 ^ in.src1; };

// Wraps. A negative exponent gives the quotient's integer part.
[[gnu::noinline, gnu::flatten]] Ints power(Ints base, Ints exponent) {
  using Bits = Native<std::uint32_t>;
  Bits result = Bits{} + 1;
  Bits square = native<std::uint32_t>(base);
  const auto negative = exponent < Ints(0);
  for (Ints left = choose(negative, exponent & Ints(1), exponent); xsimd::any(left != Ints(0));
       left = left >> 1) {
    result = (native<std::uint32_t>(left) & 1) != 0 ? result * square : result;
    square *= square;
  }
  const auto unit = (base == Ints(1)) | (base == Ints(-1));
  return choose(negative & !unit, Ints(0), from_native<std::int32_t>(result));
}
using HOSTCORE_ISA::power;

constexpr auto kPower = [](auto in) { return power(detached(in.src0), detached(in.src1)); };
constexpr auto kPowerOfScalar = [](auto in) {
  return power(detached(in.scalar), detached(in.src0));
};
constexpr auto kPowerToScalar = [](auto in) {
  return power(detached(in.src0), detached(in.scalar));
};

// Unlike the basic Axpy, it rounds the product.
constexpr auto kAxpyInTwoSteps = [](auto in) {
  Floats product = in.src0 * in.scalar;
  if constexpr (decltype(in)::kToHalf) {
    alignas(kVectorBytes) std::uint8_t halves[kVectorBytes];
    store(halves, to_halves({product, product}));
    product = load_halves(halves).low;
  }
  return product + in.dst;
};

template <Floats (*kFunction)(Floats)>
constexpr auto kOfSource = [](auto in) { return kFunction(detached(in.src0)); };
template <Floats (*kFunction)(Floats, Floats)>
constexpr auto kOfSources = [](auto in) { return kFunction(detached(in.src0), detached(in.src1)); };

// The ways in which a row of HOSTCORE_MATH_CALLS makes its loops from a lane function.
template <Floats (*kFunction)(Floats)>
constexpr void on_floats(Table& table, LaneOp op) {
  table.add<kOfSource<kFunction>, Half, float>(op, kUnary);
}
template <Floats (*kFunction)(Floats, Floats)>
constexpr void on_floats(Table& table, LaneOp op) {
  table.add<kOfSources<kFunction>, Half, float>(op, kBinary);
}
// For a result that cannot overflow.
template <Floats (*kFunction)(Floats)>
constexpr void exact(Table& table, LaneOp op) {
  table.add<kOfSource<kFunction>, Half, float>(op, kExactUnary);
}
// For what models spend their time in: a longer loop.
template <Floats (*kFunction)(Floats)>
constexpr void hot(Table& table, LaneOp op) {
  table.add_hot<kOfSource<kFunction>>(op, kUnary);
}
template <auto kLaneFunction>
constexpr void bitwise(Table& table, LaneOp op) {
  table.add_bitwise<kLaneFunction>(op, kExactBinary);
}

constexpr Table kTable = [] {
  using enum LaneOp;
  Table table;
#define HOSTCORE_ADD(Name, form, loops, ...) loops(table, Name);
  HOSTCORE_MATH_CALLS(HOSTCORE_ADD)
#undef HOSTCORE_ADD
  exact<round_up_to_integer>(table, Ceil);
  table.add<kSwish, Half, float>(Swish, kUnary);
  table.add<kSwiGlu, Half, float>(SwiGlu, kBinary);
  table.add<kPower, Half, float, std::int32_t>(Power, kBinary);
  table.add<kPowerOfScalar, Half, float, std::int32_t>(PowerOfScalar, kUnary);
  table.add<kPowerToScalar, Half, float, std::int32_t>(PowerToScalar, kUnary);
  constexpr RowTraits kAccumulating{.reads_dst = true, .can_overflow = true};
  table.add<kAxpyInTwoSteps, Half, float>(AxpyInTwoSteps, kAccumulating);
  table.add_mixed<kAxpyInTwoSteps, float, Half>(AxpyInTwoSteps, kAccumulating);
  return table;
}();

}  // namespace

void for_each_math_loop(VisitLoop visit, void* context) { kTable.for_each(visit, context); }

}  // namespace hostcore::simd::HOSTCORE_ISA
