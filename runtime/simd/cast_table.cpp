#include "simd/table.h"
#include "simd/widened.h"

// Conversions. Each pair of types has a loop for rounding to nearest even, and one loop for all the
// other modes, which it finds in its scalar.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

using enum LaneOp;
using Int4s = Widened<Int4>;
using Int8s = Widened<std::int8_t>;
using UInt8s = Widened<std::uint8_t>;
using Int16s = Widened<std::int16_t>;

[[gnu::noinline, gnu::flatten]] Floats round_to_integer(Floats x, LaneOp mode) {
  switch (mode) {
    case CastFloor:
      return round_down_to_integer(x);
    case CastCeil:
      return round_up_to_integer(x);
    case CastRound:
      return round_ties_away(x);
    case CastOdd: {
      const Floats even = round_toward_zero(x * Floats(0.5F)) * Floats(2.0F);
      return choose(round_toward_zero(x) == x, x, even + (Floats(1.0F) | sign_of(x)));
    }
    default:
      return round_toward_zero(x);
  }
}

// A last bit moves a tie outwards, and takes nothing else past one.
constexpr auto kBreakTies = [](auto in) {
  return choose(magnitude_of(in.src0) < Floats(kInfinity), in.src0 | floats_of_bits(1), in.src0);
};

// Gives a float that narrows to half exactly.
[[gnu::noinline, gnu::flatten]] Floats round_to_half(Floats x, LaneOp mode) {
  const Floats last_place =
      clamp(x & floats_of_bits(0x7F800000), 0x1p-14F, 0x1p16F) * Floats(0x1p-10F);
  const Floats rounded = round_to_integer(x / last_place, mode) * last_place;
  // A finite value overflows only in a direction that the mode rounds in.
  const Floats held = clamp(rounded, mode == CastFloor ? -kInfinity : -65504.0F,
                            mode == CastCeil ? kInfinity : 65504.0F);
  return choose(magnitude_of(x) == Floats(kInfinity), x, held);
}

Floats round_to_bfloat16(Floats x, LaneOp mode) {
  const Ints bits = bits_as<int>(canonical(x));
  const Ints if_negative = (bits >> 31) & Ints(0xFFFF);
  const Ints carry = mode == CastFloor  ? if_negative
                     : mode == CastCeil ? if_negative ^ Ints(0xFFFF)
                                        : Ints(mode == CastRound ? 0x8000 : 0);
  return bits_as<float>((bits + carry) & Ints(~0xFFFF));
}

Floats round_to_float(Ints x, LaneOp mode) {
  const Floats high = to_floats(x & Ints(~0xFF));
  const Floats low = to_floats(x & Ints(0xFF));
  const Floats nearest = high + low;
  const Floats error = error_of_sum(high, low, nearest);
  // The neighbour on the exact value's side.
  const Floats other =
      bits_as<float>(bits_as<int>(nearest) + ((bits_as<int>(nearest ^ error) >> 31) | Ints(1)));
  const Floats zero(0.0F);
  const Floats outwards = error ^ sign_of(nearest);
  if (mode == CastFloor) return choose(error < zero, other, nearest);
  if (mode == CastCeil) return choose(error > zero, other, nearest);
  if (mode == CastTrunc) return choose(outwards < zero, other, nearest);
  return choose((outwards > zero) & (error + error == other - nearest), other, nearest);
}

// Whether a magnitude rounds up, given what is cut from it and half of its last place.
bool rounds_outwards(LaneOp mode, bool negative, bool odd, double cut, double half) {
  switch (mode) {
    case CastFloor:
      return negative && cut > 0;
    case CastCeil:
      return !negative && cut > 0;
    case CastRound:
      return cut >= half;
    case CastTrunc:
      return false;
    default:
      return cut > half || (cut == half && odd);
  }
}

constexpr auto kFloatToInt64 = [](float x, float, std::uint64_t mode) -> std::int64_t {
  if (x != x) return 0;
  const float magnitude = __builtin_fabsf(x);
  if (magnitude >= 0x1p63F) return x < 0 ? INT64_MIN : INT64_MAX;
  auto whole = static_cast<std::int64_t>(magnitude);
  whole += rounds_outwards(static_cast<LaneOp>(mode), x < 0, whole % 2 != 0,
                           magnitude - static_cast<float>(whole), 0.5);
  return x < 0 ? -whole : whole;
};

constexpr auto kInt64ToFloat = [](std::int64_t x, std::int64_t, std::uint64_t mode) {
  const std::uint64_t magnitude = x < 0 ? -static_cast<std::uint64_t>(x) : x;
  const int dropped = magnitude >> 24 == 0 ? 0 : 40 - __builtin_clzll(magnitude);
  const std::int64_t last_place = std::int64_t{1} << dropped;
  auto kept = static_cast<std::int64_t>(magnitude >> dropped);
  kept += rounds_outwards(static_cast<LaneOp>(mode), x < 0, kept % 2 != 0,
                          static_cast<double>(static_cast<std::int64_t>(magnitude % last_place)),
                          0.5 * static_cast<double>(last_place));
  return static_cast<float>(x < 0 ? -kept : kept) * static_cast<float>(last_place);
};

constexpr auto kSaturateInt64 = [](auto x, auto, std::uint64_t) {
  return x < INT32_MIN ? INT32_MIN : x > INT32_MAX ? INT32_MAX : x;
};
constexpr auto kExtend = [](auto x, auto, std::uint64_t) { return x; };

// Writing the result rounds it to nearest even, or saturates it.
template <class Dst, class Values>
auto convert(Values x) {
  constexpr DType kTo = Lanes<Dst>::kType;
  if constexpr (is_float(kTo) == std::is_same_v<Values, Floats>) {
    return x;
  } else if constexpr (is_float(kTo)) {
    return to_floats(x);
  } else if constexpr (kTo == DType::Int32) {
    return saturate_to_int(x);
  } else {
    return saturate_to_narrow(x);
  }
}

constexpr auto kToNearest = []<class Dst, class Src>(Operands<Dst, Src> in) {
  if constexpr (std::is_same_v<Dst, Src>) {
    return round_ties_to_even(in.src0);
  } else {
    return convert<Dst>(in.src0);
  }
};

constexpr auto kByMode = []<class Dst, class Src>(Operands<Dst, Src> in) {
  const auto mode = static_cast<LaneOp>(in.scalar_bits);
  if constexpr (std::is_same_v<Dst, Half>) {
    return round_to_half(convert<float>(detached(in.src0)), mode);
  } else if constexpr (std::is_same_v<Dst, BFloat16>) {
    return round_to_bfloat16(in.src0, mode);
  } else if constexpr (std::is_same_v<Src, std::int32_t>) {
    return round_to_float(in.src0, mode);
  } else {
    return convert<Dst>(round_to_integer(detached(in.src0), mode));
  }
};

// The scalar of these two is the float that SetDeqScale gave.
Floats dequantize(Ints x, Ints scale) { return to_floats(x) * bits_as<float>(scale); }
constexpr auto kDequantize = [](auto in) { return dequantize(in.src0, in.scalar); };
constexpr auto kAddDeqRelu = [](auto in) {
  return maximum(dequantize(in.src0 + in.src1, in.scalar), Floats(0.0F));
};

template <class Dst, class Values>
auto relu_and_convert(Values x) {
  return convert<Dst>(choose(x <= Values(0), Values(0), x));
}
constexpr auto kMulCast = []<class Dst, class Src>(Operands<Dst, Src> in) {
  return convert<Dst>(in.src0 * in.src1);
};
constexpr auto kAddReluCast = []<class Dst, class Src>(Operands<Dst, Src> in) {
  return relu_and_convert<Dst>(in.src0 + in.src1);
};
constexpr auto kSubReluCast = []<class Dst, class Src>(Operands<Dst, Src> in) {
  return relu_and_convert<Dst>(in.src0 - in.src1);
};

constexpr auto kSaturateBFloat16 = [](auto in) {
  return clamp(choose(xsimd::isnan(in.src0), Floats(0.0F), in.src0), -0x1.fep127F, 0x1.fep127F);
};

template <LaneFunction kRun, LaneOp... kModes>
constexpr void add_modes(Table& table, DType dst, DType src, RowTraits traits) {
  (table.add(kModes, dst, src, &run_with_scalar<kRun, static_cast<std::uint64_t>(kModes)>, traits),
   ...);
}

template <class Dst, class Src>
constexpr void add_to_nearest(Table& table, LaneOp mode, RowTraits traits) {
  if constexpr (is_float(Lanes<Dst>::kType) && is_float(Lanes<Src>::kType) &&
                !std::is_same_v<Dst, Src>) {
    table.add_hot_mixed<kToNearest, Dst, Src>(mode, traits);
  } else {
    table.add_mixed<kToNearest, Dst, Src>(mode, traits);
  }
}

template <class Dst, class Src>
constexpr void add_mode_none(Table& table, RowTraits traits = kExactUnary) {
  add_to_nearest<Dst, Src>(table, CastNone, traits);
}

template <class Dst, class Src>
constexpr void add_five_modes(Table& table, RowTraits traits = kExactUnary) {
  add_to_nearest<Dst, Src>(table, CastRint, traits);
  add_modes<&run_lanes<Dst, Src, kByMode>, CastFloor, CastCeil, CastRound, CastTrunc>(
      table, Lanes<Dst>::kType, Lanes<Src>::kType, traits);
}

template <class Dst, class Src>
constexpr void add_six_modes(Table& table, RowTraits traits = kExactUnary) {
  add_mode_none<Dst, Src>(table, traits);
  add_five_modes<Dst, Src>(table, traits);
}

template <class Dst, class Src, auto kFunction>
constexpr void add_five_modes_one_by_one(Table& table) {
  add_modes<&run_one_by_one<Dst, Src, kFunction>, CastRint, CastFloor, CastCeil, CastRound,
            CastTrunc>(table, dtype_of<Dst>, dtype_of<Src>, kExactUnary);
}

constexpr Table kTable = [] {
  using std::int32_t;
  using std::int64_t;
  Table table;
  add_mode_none<Half, float>(table, kUnary);
  add_to_nearest<Half, float>(table, CastRint, kUnary);
  table.add_mixed<kBreakTies, Half, float>(CastRound, kUnary);
  add_modes<&run_lanes<Half, float, kByMode>, CastFloor, CastCeil, CastTrunc, CastOdd>(
      table, DType::Float16, DType::Float32, kUnary);
  add_five_modes<BFloat16, float>(table, kUnary.only_on(kWithBFloat16));
  add_five_modes<float, float>(table, kExactUnary.only_on(kWithBFloat16));
  add_five_modes<int32_t, float>(table);
  add_five_modes<Int16s, float>(table);
  add_five_modes_one_by_one<int64_t, float, kFloatToInt64>(table);

  add_mode_none<float, Half>(table);
  add_five_modes<int32_t, Half>(table);
  add_five_modes<Int16s, Half>(table);
  add_six_modes<Int8s, Half>(table);
  add_six_modes<UInt8s, Half>(table);
  add_six_modes<Int4s, Half>(table);

  add_mode_none<float, BFloat16>(table, kExactUnary.only_on(kWithBFloat16));
  add_five_modes<int32_t, BFloat16>(table, kExactUnary.only_on(kWithBFloat16));

  add_mode_none<Half, Int4s>(table);
  add_mode_none<Half, Int8s>(table);
  add_mode_none<Half, UInt8s>(table);
  add_six_modes<Half, Int16s>(table);
  add_mode_none<float, Int16s>(table);

  add_six_modes<float, int32_t>(table);
  add_mode_none<Int16s, int32_t>(table);
  table.add(CastNone, DType::Int64, DType::Int32, &run_one_by_one<int64_t, int32_t, kExtend>, {});
  for (const LaneOp mode : {CastNone, CastRint, CastFloor, CastCeil, CastRound, CastTrunc, CastOdd})
    table.add_mixed<kDequantize, Half, int32_t>(mode, kUnary);

  add_five_modes_one_by_one<float, int64_t, kInt64ToFloat>(table);
  table.add(CastNone, DType::Int32, DType::Int64, &run_one_by_one<int32_t, int64_t, kSaturateInt64>,
            {});

  table.add_mixed<kMulCast, Int8s, Half>(MulCast, kBinary);
  table.add_mixed<kMulCast, UInt8s, Half>(MulCast, kBinary);
  table.add_mixed<kAddReluCast, Int8s, Half>(AddReluCast, kBinary);
  table.add_mixed<kAddReluCast, Int8s, Int16s>(AddReluCast, kBinary);
  table.add_mixed<kAddReluCast, Half, float>(AddReluCast, kBinary);
  table.add_mixed<kSubReluCast, Int8s, Half>(SubReluCast, kBinary);
  table.add_mixed<kSubReluCast, Int8s, Int16s>(SubReluCast, kBinary);
  table.add_mixed<kSubReluCast, Half, float>(SubReluCast, kBinary);
  table.add_mixed<kAddDeqRelu, Half, int32_t>(AddDeqRelu, kBinary);
  table.add<kSaturateBFloat16, BFloat16>(Saturate, kExactUnary);
  return table;
}();

}  // namespace

void for_each_cast_loop(VisitLoop visit, void* context) { kTable.for_each(visit, context); }

}  // namespace hostcore::simd::HOSTCORE_ISA
