#include "simd/float_lanes.h"
#include "simd/table.h"

// The basic instructions whose operands are all as wide, and the fused ones.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

using std::int16_t;
using std::int32_t;

template <class T>
using Unsigned = std::make_unsigned_t<T>;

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

// Integers wrap.
constexpr auto kMulIntegers = []<class T>(Operands<T, T> in) {
  return from_native<T>(native<Unsigned<T>>(in.src0) * native<Unsigned<T>>(in.src1));
};
constexpr auto kMulsIntegers = []<class T>(Operands<T, T> in) {
  return kMulIntegers(Operands<T, T>{in.src0, in.scalar});
};
constexpr auto kMaxIntegers = [](auto in) { return xsimd::max(in.src0, in.src1); };
constexpr auto kMinIntegers = [](auto in) { return xsimd::min(in.src0, in.src1); };
constexpr auto kMaxsIntegers = [](auto in) { return xsimd::max(in.src0, in.scalar); };
constexpr auto kMinsIntegers = [](auto in) { return xsimd::min(in.src0, in.scalar); };
constexpr auto kAnd = [](auto in) { return in.src0 & in.src1; };
constexpr auto kOr = [](auto in) { return in.src0 | in.src1; };

constexpr auto kRsqrt = [](auto in) { return estimate_rsqrt(in.src0); };
constexpr auto kReciprocal = [](auto in) { return estimate_reciprocal(in.src0); };
constexpr auto kAbs = [](auto in) { return xsimd::max(in.src0, Shorts(int16_t{0}) - in.src0); };
constexpr auto kRelu = [](auto in) { return xsimd::max(in.src0, Ints(0)); };
constexpr auto kNot = [](auto in) { return ~in.src0; };
constexpr auto kSame = [](auto in) { return in.src0; };
constexpr auto kScalar = [](auto in) { return in.scalar; };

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

template <auto kOnFloats, auto kOnIntegers>
constexpr void add_for_numbers(Table& table, LaneOp op, RowTraits traits) {
  table.add<kOnFloats, Half, float>(op, traits);
  table.add<kOnIntegers, int16_t, int32_t>(op, traits);
}

template <auto kOnFloats, auto kOnIntegers = kOnFloats>
constexpr void add_wrapping(Table& table, LaneOp op, RowTraits traits) {
  table.add_hot<kOnFloats>(op, traits);
  table.add<kOnIntegers, int16_t, int32_t>(op, traits);
  table.add_on_bits<kOnIntegers>(op, {DType::UInt16, DType::UInt32}, traits.only_on(kOnly950));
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

// For the operations that take less time than a call for each repeat would.
constexpr void add_strided_loops(Table& table) {
  using enum LaneOp;
  table.add_strided<kAdd, true>(Add);
  table.add_strided<kSub, true>(Sub);
  table.add_strided<kMul, true>(Mul);
  table.add_strided<kDiv, true>(Div);
  table.add_strided<kMax, true>(Max);
  table.add_strided<kMin, true>(Min);
  table.add_strided<kMulAddDst, true>(MulAddDst);
  table.add_strided<kFusedMulAdd, true>(FusedMulAdd);
  table.add_strided<kAdds, false>(Adds);
  table.add_strided<kMuls, false>(Muls);
  table.add_strided<kMaxs, false>(Maxs);
  table.add_strided<kMins, false>(Mins);
  table.add_strided<kLeakyRelu, false>(LeakyRelu);
  table.add_strided<kAxpy, false>(Axpy);
}

constexpr Table kTable = [] {
  using enum LaneOp;
  using std::uint16_t;
  using std::uint32_t;
  Table table;
  add_wrapping<kAdd>(table, Add, kBinary);
  add_wrapping<kSub>(table, Sub, kBinary);
  add_wrapping<kMul, kMulIntegers>(table, Mul, kBinary);
  table.add<kDiv, Half, float>(Div, kBinary);
  add_integer_division<int16_t, uint16_t, int32_t, uint32_t, std::int64_t, std::uint64_t>(table);
  add_for_numbers<kMax, kMaxIntegers>(table, Max, kExactBinary);
  add_for_numbers<kMin, kMinIntegers>(table, Min, kExactBinary);
  table.add_bitwise<kAnd>(And, kExactBinary);
  table.add_bitwise<kOr>(Or, kExactBinary);
  table.add<kAddRelu, Half, float, int16_t>(AddRelu, kBinary);
  table.add<kSubRelu, Half, float, int16_t>(SubRelu, kBinary);

  add_wrapping<kAdds>(table, Adds, kUnary);
  add_wrapping<kMuls, kMulsIntegers>(table, Muls, kUnary);
  add_for_numbers<kMaxs, kMaxsIntegers>(table, Maxs, kExactUnary);
  add_for_numbers<kMins, kMinsIntegers>(table, Mins, kExactUnary);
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
  add_strided_loops(table);
  return table;
}();

}  // namespace

void for_each_lane_loop(VisitLoop visit, void* context) {
  kTable.for_each(visit, context);
  for_each_cast_loop(visit, context);
  for_each_math_loop(visit, context);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
