#include "simd/loop.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

constexpr auto kAdd = [](auto in) { return in.src0 + in.src1; };
constexpr auto kSame = [](auto in) { return in.src0; };
constexpr auto kCeil = [](auto in) { return round_up_to_integer(in.src0); };

template <int kLargest>
constexpr auto kSaturate = [](auto in) {
  const Floats largest = bits_as<float>(Ints(kLargest));
  const Floats value = xsimd::select(xsimd::isnan(in.src0), Floats(0.0F), in.src0);
  return xsimd::min(xsimd::max(value, -largest), largest);
};

constexpr RowTraits kBinary{.sources = 2, .can_overflow = true};

constexpr LaneLoop kRows[] = {
    row<Half, Half, kAdd>(LaneOp::Add, kBinary),
    row<float, float, kAdd>(LaneOp::Add, kBinary),
    row<std::int16_t, std::int16_t, kAdd>(LaneOp::Add, kBinary),
    row<std::int32_t, std::int32_t, kAdd>(LaneOp::Add, kBinary),
    row<float, Half, kSame>(LaneOp::CastNone, {}),
    row<Half, float, kSame>(LaneOp::CastNone, {.can_overflow = true}),
    row<float, float, kCeil>(LaneOp::CastCeil, {.archs = arch_set(Arch::A2, Arch::Ascend950)}),
    row<Half, Half, kCeil>(LaneOp::Ceil, {}),
    row<float, float, kCeil>(LaneOp::Ceil, {}),
    row<Half, Half, kSaturate<0x477FE000>>(LaneOp::Saturate, {}),
    row<float, float, kSaturate<0x7F7FFFFF>>(LaneOp::Saturate, {}),
};

}  // namespace

void for_each_lane_loop(void (*visit)(const LaneLoop&, void*), void* context) {
  for (const LaneLoop& loop : kRows) visit(loop, context);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
