#include "simd/exp_log.h"
#include "simd/table.h"

// The basic instructions whose operands are all as wide, and the fused ones. Halves are computed in
// float, which is wide enough that rounding twice equals rounding once for +, -, x, / and sqrt.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

using std::int16_t;
using std::int32_t;

template <class T>
using Unsigned = std::make_unsigned_t<T>;

// Integers wrap.
template <class T>
Vector<T> times(Vector<T> a, Vector<T> b) {
  if constexpr (std::is_integral_v<T>) {
    return from_native<T>(native<Unsigned<T>>(a) * native<Unsigned<T>>(b));
  } else {
    return a * b;
  }
}

template <class T>
Vector<T> larger(Vector<T> a, Vector<T> b) {
  if constexpr (std::is_integral_v<T>) {
    return xsimd::max(a, b);
  } else {
    return maximum(a, b);
  }
}

template <class T>
Vector<T> smaller(Vector<T> a, Vector<T> b) {
  if constexpr (std::is_integral_v<T>) {
    return xsimd::min(a, b);
  } else {
    return minimum(a, b);
  }
}

// Against a scalar, what its sign or its being NaN means for the result is worked out only once.
Floats nan_of(Floats scalar) { return choose(xsimd::isnan(scalar), Floats(kNan), Floats(0.0F)); }

template <class T>
Vector<T> at_least_scalar(Vector<T> x, Vector<T> scalar) {
  if constexpr (std::is_integral_v<T>) {
    return xsimd::max(x, scalar);
  } else {
    return (host_max(scalar, x) & (scalar | floats_of_bits(0x7FFFFFFF))) | nan_of(scalar);
  }
}

template <class T>
Vector<T> at_most_scalar(Vector<T> x, Vector<T> scalar) {
  if constexpr (std::is_integral_v<T>) {
    return xsimd::min(x, scalar);
  } else {
    return host_min(scalar, x) | (sign_of(scalar) | nan_of(scalar));
  }
}

template <class T>
Vector<T> relu(Vector<T> x) {
  return choose(x <= Vector<T>(T{0}), Vector<T>(T{0}), x);
}

// a * b + c, rounded once. The product of two halves is exact in float.
template <class In>
Floats multiply_add(Floats a, Floats b, Floats c) {
  if constexpr (In::kToHalf) return add_rounding_to_odd(a * b, c);
  return In::kFromHalf ? a * b + c : fused_multiply_add(a, b, c);
}

// The device's estimates have 8 bits: the exact value at the middle of a table's interval, rounded.
Floats to_eight_bits(Floats from_one_to_two) {
  return from_one_to_two + Floats(0x1p15F) - Floats(0x1p15F);
}

Floats estimate_reciprocal(Floats x) {
  const Floats scale = choose(magnitude_of(x) < Floats(0x1p-126F), Floats(0x1p24F), Floats(1.0F));
  const Floats normal = x * scale;
  const Floats middle = (normal & floats_of_bits(0x007F8000)) | floats_of_bits(0x3F004000);
  const Floats estimate = to_eight_bits(Floats(1.0F) / middle) * (scale * Floats(0.5F));
  return choose(xsimd::isnan(x), x, estimate / (normal & floats_of_bits(~0x007FFFFF)));
}

Floats estimate_rsqrt(Floats x) {
  const auto subnormal = x < Floats(0x1p-126F);
  const Ints bits = bits_as<int>(choose(subnormal, x * Floats(0x1p24F), x));
  // In [1/4, 1), an even number of binades from x.
  const Ints middle = ((bits & Ints(0x007F0000)) | Ints(0x3F008000)) - (bits & Ints(0x00800000));
  const Floats estimate = to_eight_bits(Floats(1.0F) / xsimd::sqrt(bits_as<float>(middle)));
  const Ints half_of_exponent = ((bits & Ints(0x7F800000)) - (middle & Ints(0x7F800000))) >> 1;
  const Floats result = bits_as<float>(bits_as<int>(estimate) - half_of_exponent) *
                        choose(subnormal, Floats(0x1p12F), Floats(1.0F));
  const Floats not_positive = choose(x == Floats(0.0F), Floats(kInfinity) | x, Floats(kNan));
  return choose(x > Floats(0.0F), choose(x == Floats(kInfinity), Floats(0.0F), result),
                not_positive);
}

// In two steps, since the distance may be the whole width.
template <class T>
Native<T> shift_right(Native<T> x, std::uint64_t distance) {
  return x >> static_cast<T>(distance / 2) >> static_cast<T>(distance - distance / 2);
}

constexpr auto kShiftRight = []<class T>(Operands<T, T> in) {
  return from_native<T>(shift_right<T>(native<T>(in.src0), in.scalar_bits));
};
constexpr auto kShiftRightRounded = []<class T>(Operands<T, T> in) {
  if (in.scalar_bits == 0) return in.src0;
  const Native<T> one_short = shift_right<T>(native<T>(in.src0), in.scalar_bits - 1);
  return from_native<T>((one_short >> 1) + (one_short & 1));
};
// Signed lanes shift plainly, as measured on a 910B3, although the manual keeps their sign bit.
constexpr auto kShiftLeft = []<class T>(Operands<T, T> in) {
  using Bits = Unsigned<T>;
  const Native<Bits> x = native<Bits>(in.src0);
  const auto half = static_cast<Bits>(in.scalar_bits / 2);
  return from_native<T>(x << half << static_cast<Bits>(in.scalar_bits - half));
};

// These two see a float's bits, so they need no conversion and leave a NaN's payload alone.
constexpr auto kClearSign = []<class T>(Operands<T, T> in) {
  return in.src0 & Vector<T>(std::numeric_limits<T>::max());
};
constexpr auto kReluOfBits = []<class T>(Operands<T, T> in) {
  constexpr auto kMinusInfinity = static_cast<T>(sizeof(T) == 2 ? 0xFC00 : 0xFF800000);
  const Native<T> bits = native<T>(in.src0);
  return from_native<T>(bits & (bits > kMinusInfinity));
};

constexpr auto kAdd = [](auto in) { return in.src0 + in.src1; };
constexpr auto kSub = [](auto in) { return in.src0 - in.src1; };
constexpr auto kMul = [](auto in) { return times(in.src0, in.src1); };
constexpr auto kDiv = [](auto in) { return in.src0 / in.src1; };
constexpr auto kMax = [](auto in) { return larger(in.src0, in.src1); };
constexpr auto kMin = [](auto in) { return smaller(in.src0, in.src1); };
constexpr auto kAnd = [](auto in) { return in.src0 & in.src1; };
constexpr auto kOr = [](auto in) { return in.src0 | in.src1; };
constexpr auto kAddRelu = [](auto in) { return relu(in.src0 + in.src1); };
constexpr auto kSubRelu = [](auto in) { return relu(in.src0 - in.src1); };

constexpr auto kAdds = [](auto in) { return in.src0 + in.scalar; };
constexpr auto kMuls = [](auto in) { return times(in.src0, in.scalar); };
constexpr auto kMaxs = [](auto in) { return at_least_scalar(in.src0, in.scalar); };
constexpr auto kMins = [](auto in) { return at_most_scalar(in.src0, in.scalar); };
constexpr auto kLeakyRelu = [](auto in) {
  return choose(in.src0 < Floats(0.0F), in.src0 * in.scalar, in.src0);
};

constexpr auto kExp = [](auto in) { return exp(in.src0); };
constexpr auto kExpOfModerate = [](auto in) { return exp_of_moderate(in.src0); };
constexpr auto kLn = [](auto in) { return ln(in.src0); };
constexpr auto kSqrt = [](auto in) { return xsimd::sqrt(in.src0); };
constexpr auto kRsqrt = [](auto in) { return estimate_rsqrt(in.src0); };
constexpr auto kReciprocal = [](auto in) { return estimate_reciprocal(in.src0); };
constexpr auto kAbs = [](auto in) { return xsimd::max(in.src0, Shorts(int16_t{0}) - in.src0); };
constexpr auto kRelu = [](auto in) { return xsimd::max(in.src0, Ints(0)); };
constexpr auto kNot = [](auto in) { return ~in.src0; };
constexpr auto kSame = [](auto in) { return in.src0; };
constexpr auto kScalar = [](auto in) { return in.scalar; };

constexpr auto kMulAddDst = []<class In>(In in) {
  return multiply_add<In>(in.src0, in.src1, in.dst);
};
constexpr auto kFusedMulAdd = []<class In>(In in) {
  return multiply_add<In>(in.src0, in.dst, in.src1);
};
constexpr auto kFusedMulAddRelu = [](auto in) { return relu(kFusedMulAdd(in)); };
constexpr auto kAxpy = []<class In>(In in) { return multiply_add<In>(in.src0, in.scalar, in.dst); };

// The quotient by zero is unspecified; this gives all ones.
constexpr auto kDivideIntegers = []<class T>(T a, T b, std::uint64_t) -> T {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return -static_cast<Unsigned<T>>(a);
  return a / b;
};

constexpr auto kSaturate = [](auto in) {
  const float largest = in.kToHalf ? 65504.0F : 0x1.fffffep127F;
  return clamp(choose(xsimd::isnan(in.src0), Floats(0.0F), in.src0), -largest, largest);
};

template <auto kLaneFunction>
constexpr void add_for_numbers(Table& table, LaneOp op, RowTraits traits) {
  table.add<kLaneFunction, Half, float, int16_t, int32_t>(op, traits);
}

template <auto kLaneFunction>
constexpr void add_wrapping(Table& table, LaneOp op, RowTraits traits) {
  table.add_hot<kLaneFunction>(op, traits);
  table.add<kLaneFunction, int16_t, int32_t>(op, traits);
  table.add_on_bits<kLaneFunction>(op, {DType::UInt16, DType::UInt32}, traits.only_on(kOnly950));
}

template <auto kLaneFunction>
constexpr void add_moving(Table& table, LaneOp op, RowTraits traits) {
  using enum DType;
  table.add_on_bits<kLaneFunction>(op, {Float16, Float32, Int16, UInt16, Int32, UInt32}, traits);
  table.add_on_bits<kLaneFunction>(op, {DType::BFloat16},
                                   traits.only_on(traits.archs & kWithBFloat16));
}

template <class... Types>
constexpr void add_integer_division(Table& table) {
  (table.add(LaneOp::Div, dtype_of<Types>, dtype_of<Types>,
             &run_one_by_one<Types, Types, kDivideIntegers>, kBinary.only_on(kOnly950)),
   ...);
}

constexpr void add_fusions(Table& table) {
  using enum LaneOp;
  using enum Fusion::Kind;
  table.fuse<kSrc0 | kSrc1, Cheap, kAdd>(Add);
  table.fuse<kSrc0 | kSrc1, Cheap, kSub>(Sub);
  table.fuse<kSrc0 | kSrc1, Cheap, kMul>(Mul);
  table.fuse<kSrc0 | kSrc1, Slow, kDiv>(Div);
  table.fuse<kSrc0 | kSrc1, Slow, kMax>(Max);
  table.fuse<kSrc0 | kSrc1, Slow, kMin>(Min);
  table.fuse<kSrc0, Cheap, kAdds>(Adds);
  table.fuse<kSrc0, Cheap, kMuls>(Muls);
  table.fuse<kSrc0, Cheap, kMaxs>(Maxs);
  table.fuse<kSrc0, Cheap, kMins>(Mins);
  table.fuse<kSrc0, Cheap, kLeakyRelu>(LeakyRelu);
  table.fuse<kSrc0, Slow, kExp, kExpOfModerate, kModerateExponent>(Exp);
  table.fuse<kSrc0, Slow, kSqrt>(Sqrt);
  table.fuse<kSrc0, OnBits, [](auto in) { return magnitude_of(in.src0); }>(Abs);
  table.fuse<kSrc0, OnBits, [](auto in) { return relu(in.src0); }>(Relu);
  table.fuse<kSrc0 | kSrc1 | kOldDst, Cheap, kMulAddDst>(MulAddDst);
  table.fuse<kSrc0 | kSrc1 | kOldDst, Cheap, kFusedMulAdd>(FusedMulAdd);
  table.fuse<kSrc0 | kOldDst, Cheap, kAxpy>(Axpy);
}

constexpr Table kTable = [] {
  using enum LaneOp;
  using std::uint16_t;
  using std::uint32_t;
  Table table;
  add_wrapping<kAdd>(table, Add, kBinary);
  add_wrapping<kSub>(table, Sub, kBinary);
  add_wrapping<kMul>(table, Mul, kBinary);
  table.add<kDiv, Half, float>(Div, kBinary);
  add_integer_division<int16_t, uint16_t, int32_t, uint32_t, std::int64_t, std::uint64_t>(table);
  add_for_numbers<kMax>(table, Max, kExactBinary);
  add_for_numbers<kMin>(table, Min, kExactBinary);
  table.add_bitwise<kAnd>(And, kExactBinary);
  table.add_bitwise<kOr>(Or, kExactBinary);
  table.add<kAddRelu, Half, float, int16_t>(AddRelu, kBinary);
  table.add<kSubRelu, Half, float, int16_t>(SubRelu, kBinary);

  add_wrapping<kAdds>(table, Adds, kUnary);
  add_wrapping<kMuls>(table, Muls, kUnary);
  add_for_numbers<kMaxs>(table, Maxs, kExactUnary);
  add_for_numbers<kMins>(table, Mins, kExactUnary);
  table.add<kLeakyRelu, Half, float>(LeakyRelu, kUnary);
  constexpr RowTraits kShift = kExactUnary.only_on(kNot310P);
  table.add<kShiftLeft, int16_t, uint16_t, int32_t, uint32_t>(ShiftLeft, kShift);
  table.add<kShiftRight, int16_t, uint16_t, int32_t, uint32_t>(ShiftRight, kShift);
  table.add<kShiftRightRounded, int16_t, int32_t>(ShiftRightRounded, kShift);
  table.add<kShiftRight, uint16_t, uint32_t>(ShiftRightRounded, kShift);

  table.add_hot<kExp, kExpOfModerate, kModerateExponent>(Exp, kUnary);
  table.add<kLn, Half, float>(Ln, kUnary);
  table.add<kSqrt, Half, float>(Sqrt, kUnary);
  table.add<kRsqrt, Half, float>(Rsqrt, kUnary);
  table.add<kReciprocal, Half, float>(Reciprocal, kUnary);
  table.add_on_bits<kClearSign>(Abs, {DType::Float16, DType::Float32}, kExactUnary);
  table.add<kAbs, int16_t>(Abs, kExactUnary.only_on(kEveryArch & ~arch_set(Arch::A2)));
  table.add_on_bits<kReluOfBits>(Relu, {DType::Float16, DType::Float32}, kExactUnary);
  table.add<kRelu, int32_t>(Relu, kExactUnary);
  table.add_bitwise<kNot>(Not, kExactUnary);

  constexpr RowTraits kThreeInputs{.sources = 2, .reads_dst = true, .can_overflow = true};
  constexpr RowTraits kAccumulating{.reads_dst = true, .can_overflow = true};
  table.add<kMulAddDst, Half, float>(MulAddDst, kThreeInputs);
  table.add_mixed<kMulAddDst, float, Half>(MulAddDst, kThreeInputs);
  table.add<kFusedMulAdd, Half, float>(FusedMulAdd, kThreeInputs);
  table.add<kFusedMulAddRelu, Half, float>(FusedMulAddRelu, kThreeInputs);
  table.add<kAxpy, Half, float>(Axpy, kAccumulating);
  table.add_mixed<kAxpy, float, Half>(Axpy, kAccumulating);

  add_moving<kScalar>(table, Duplicate, {.sources = 0});
  add_moving<kSame>(table, Copy, kExactUnary.only_on(kNot310P));
  add_moving<kSame>(table, CopyCount, kExactUnary.only_on(kOnly950));
  table.add<kSaturate, Half, float>(Saturate, kExactUnary);

  // High-level calls that are one of the loops above.
  table.add<kMins, Half, float>(ClampMax, kExactUnary);
  table.add<kMaxs, Half, float>(ClampMin, kExactUnary);
  add_fusions(table);
  return table;
}();

}  // namespace

void for_each_lane_loop(VisitLoop visit, void* context) {
  kTable.for_each(visit, context);
  for_each_cast_loop(visit, context);
  for_each_math_loop(visit, context);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
