#include "simd/elementary.h"
#include "simd/table.h"

// The element-wise high-level calls. Halves are computed in float and rounded once.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

template <Floats (*kFunction)(Floats)>
constexpr auto kOfSource = [](auto in) { return kFunction(detached(in.src0)); };

Floats fraction_of(Floats x) { return x - round_toward_zero(x); }
Floats signum(Floats x) {
  return choose(magnitude_of(x) > Floats(0.0F), Floats(1.0F) | sign_of(x), Floats(0.0F));
}
Floats sigmoid(Floats x) { return times_sigmoid(Floats(1.0F), x); }
Floats silu(Floats x) { return times_sigmoid(x, x); }
Floats faster_gelu(Floats x) { return times_sigmoid(x, x * Floats(1.702F)); }

constexpr auto kSwish = [](auto in) { return times_sigmoid(in.src0, in.src0 * in.scalar); };
constexpr auto kSwiGlu = [](auto in) {
  const Floats beta = floats_of_bits(static_cast<std::int32_t>(in.scalar_bits));
  return in.src0 * times_sigmoid(in.src1, in.src1 * beta);
};
constexpr auto kGeGlu = [](auto in) { return in.src0 * gelu(in.src1); };
constexpr auto kReGlu = [](auto in) { return in.src0 * maximum(in.src1, Floats(0.0F)); };
constexpr auto kFmod = [](auto in) { return fmod(detached(in.src0), detached(in.src1)); };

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
constexpr void add_function(Table& table, LaneOp op, RowTraits traits = kUnary) {
  table.add<kOfSource<kFunction>, Half, float>(op, traits);
}

constexpr Table kTable = [] {
  using enum LaneOp;
  Table table;
  add_function<round_up_to_integer>(table, Ceil, kExactUnary);
  add_function<round_down_to_integer>(table, Floor, kExactUnary);
  add_function<round_ties_to_even>(table, Round, kExactUnary);
  add_function<round_toward_zero>(table, Trunc, kExactUnary);
  add_function<fraction_of>(table, Frac);
  add_function<signum>(table, Sign, kExactUnary);
  add_function<sin>(table, Sin);
  add_function<cos>(table, Cos);
  add_function<tan>(table, Tan);
  add_function<asin>(table, Asin);
  add_function<acos>(table, Acos);
  add_function<atan>(table, Atan);
  add_function<sinh>(table, Sinh);
  add_function<cosh>(table, Cosh);
  add_function<tanh>(table, Tanh);
  add_function<asinh>(table, Asinh);
  add_function<acosh>(table, Acosh);
  add_function<atanh>(table, Atanh);
  add_function<erf>(table, Erf);
  add_function<erfc>(table, Erfc);
  add_function<log2>(table, Log2);
  add_function<log10>(table, Log10);
  table.add_hot<kOfSource<sigmoid>>(Sigmoid, kUnary);
  table.add_hot<kOfSource<silu>>(Silu, kUnary);
  table.add_hot<kOfSource<gelu>>(Gelu, kUnary);
  table.fuse<kSrc0, Fusion::Kind::Slow, kOfSource<sigmoid>>(Sigmoid);
  table.fuse<kSrc0, Fusion::Kind::Slow, kOfSource<silu>>(Silu);
  table.fuse<kSrc0, Fusion::Kind::Slow, kOfSource<gelu>>(Gelu);
  add_function<faster_gelu>(table, FasterGelu);
  add_function<faster_gelu_v2>(table, FasterGeluV2);
  table.add<kSwish, Half, float>(Swish, kUnary);
  table.add<kSwiGlu, Half, float>(SwiGlu, kBinary);
  table.add<kGeGlu, Half, float>(GeGlu, kBinary);
  table.add<kReGlu, Half, float>(ReGlu, kBinary);
  table.add<kFmod, Half, float>(Fmod, kBinary);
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
