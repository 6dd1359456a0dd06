#include <cmath>

#include "on_950.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;
using namespace AscendC::MicroAPI;

template <class T>
MaskReg first(uint32_t lanes) {
  return UpdateMask<T>(lanes);
}

template <class T>
RegTensor<T> ones_under(const MaskReg& mask) {
  RegTensor<T> ones;
  Duplicate(ones, 1, mask);
  return ones;
}

KERNEL_TEST(Masks, UpdateMaskDealsOutARegisterAtATime) {
  uint32_t left = 100;
  for (const auto& [lanes, after] : {std::pair(64U, 36U), {36U, 0U}, {0U, 0U}}) {
    const uint32_t active = lanes;
    const RegTensor<float> ones = ones_under<float>(UpdateMask<float>(left));
    EXPECT_LANES(ones, i < active);
    EXPECT_EQ(left, after);
  }
}

KERNEL_TEST(Masks, AMaskHasPatternsAndNoType) {
  EXPECT_LANES(ones_under<int16_t>(CreateMask<half, MaskPattern::M3>()), i % 3 == 0);
  EXPECT_LANES(ones_under<int32_t>(CreateMask<float, MaskPattern::Q>()), i < 16);
  EXPECT_LANES(ones_under<int8_t>(CreateMask<int8_t, MaskPattern::VL128>()), i < 128);
  EXPECT_LANES(ones_under<float>(first<half>(7)), i < 4);
}

KERNEL_TEST(Masks, CombineAndRearrange) {
  const MaskReg all = CreateMask<float>(), fourth = CreateMask<float, MaskPattern::M4>();
  MaskReg a, b;
  MaskXor(a, fourth, first<float>(6), all);
  EXPECT_LANES(ones_under<float>(a), (i % 4 == 0) != (i < 6));
  Not(a, fourth, first<float>(9));
  EXPECT_LANES(ones_under<float>(a), i % 4 != 0 && i < 9);
  Interleave<float>(a, b, fourth, first<float>(40));
  EXPECT_LANES(ones_under<float>(b), i % 2 == 0 ? i % 8 == 0 : i < 16);
  DeInterleave<float>(a, b, a, b);
  EXPECT_LANES(ones_under<float>(b), i < 40);
  UnPack<HighLowPart::HIGHEST>(a, first<half>(70));
  EXPECT_LANES(ones_under<float>(a), i < 6);
  Pack(a, a);
  EXPECT_LANES(ones_under<int16_t>(a), i < 6);
}

template <class T>
void expect_arithmetic_of_scalars() {
  std::mt19937 random(5);
  const auto small = [&](uint32_t) { return static_cast<int>(random() % 10) + 1; };
  const RegTensor<T> a = register_of<T>(small), b = register_of<T>(small);
  const std::vector<T> x = lanes_in(a), y = lanes_in(b);
  const MaskReg all = CreateMask<T>();
  RegTensor<T> d;
  Add(d, a, b, all);
  EXPECT_LANES(d, x[i] + y[i]);
  Sub(d, a, b, all);
  EXPECT_LANES(d, x[i] - y[i]);
  Div(d, a, b, all);
  EXPECT_LANES(d, x[i] / y[i]);
  Max(d, a, b, all);
  EXPECT_LANES(d, std::max(x[i], y[i]));
  Mins(d, a, 4, all);
  EXPECT_LANES(d, std::min(x[i], T(4)));
  AbsSub(d, a, b, all);
  EXPECT_LANES(d, std::max(x[i], y[i]) - std::min(x[i], y[i]));
  Neg(d, a, all);
  EXPECT_LANES(d, T(0) - x[i]);
  Muls(d, a, 2, all);
  MulAddDst(d, a, b, all);
  EXPECT_LANES(d, x[i] * (y[i] + T(2)));
  Copy(d, a);
  FusedMulDstAdd(d, b, a, all);
  EXPECT_LANES(d, x[i] * (y[i] + T(1)));
  MaskReg less;
  Compare<T, CMPMODE::LT>(less, a, b, all);
  Select(d, a, b, less);
  EXPECT_LANES(d, std::min(x[i], y[i]));
  CompareScalar<T, CMPMODE::GE>(less, a, 5, first<T>(20));
  EXPECT_LANES(ones_under<T>(less), i < 20 && x[i] >= T(5));
}

KERNEL_TEST(RegisterArithmetic, AgreesWithScalarsInEveryType) {
  expect_arithmetic_of_scalars<int8_t>();
  expect_arithmetic_of_scalars<uint16_t>();
  expect_arithmetic_of_scalars<int32_t>();
  expect_arithmetic_of_scalars<uint64_t>();
  expect_arithmetic_of_scalars<half>();
  expect_arithmetic_of_scalars<bfloat16_t>();
  expect_arithmetic_of_scalars<float>();
}

KERNEL_TEST(RegisterArithmetic, InactiveLanesAreZeroedUnlessMerging) {
  const auto a = register_of<float>([](uint32_t i) { return i; });
  auto d = register_of<float>([](uint32_t) { return 7; });
  Add<float, MaskMergeMode::MERGING>(d, a, a, first<float>(5));
  EXPECT_LANES(d, i < 5 ? 2 * i : 7);
  Adds(d, d, 1, first<float>(9));
  EXPECT_LANES(d, i < 5 ? 2 * i + 1 : i < 9 ? 8 : 0);
}

KERNEL_TEST(RegisterArithmetic, APairHoldsSixtyFourWideLanes) {
  static constexpr CastTrait kPlain;
  RegTensor<int32_t> narrow;
  RegTensor<int64_t, RegTraitNumTwo> wide;
  Arange(narrow, -3);
  Cast<int64_t, int32_t, kPlain>(wide, narrow, CreateMask<int32_t>());
  uint32_t count = 50;
  ShiftLefts(wide, wide, int16_t{40}, UpdateMask<int64_t, RegTraitNumTwo>(count));
  EXPECT_LANES(wide, i < 50 ? (int64_t{i} - 3) * (int64_t{1} << 40) : 0);
}

KERNEL_TEST(RegisterArithmetic, SubnormalsAreFlushedUnlessTheModeKeepsThem) {
  static constexpr ExpSpecificMode kKeeping{MaskMergeMode::ZEROING,
                                            ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
  const auto a = register_of<float>([](uint32_t i) { return i == 0 ? -100.0F : 1.0F; });
  RegTensor<float> d;
  Exp(d, a, CreateMask<float>());
  EXPECT_EQ(lanes_in(d)[0], 0);
  EXPECT_FLOAT_EQ(lanes_in(d)[1], 2.7182817F);
  Exp<float, &kKeeping>(d, a, CreateMask<float>());
  EXPECT_NEAR(lanes_in(d)[0], std::exp(-100.0), 2e-45);
}

KERNEL_TEST(RegisterArithmetic, ExpSubTakesTheOddHalves) {
  const auto a = register_of<half>([](uint32_t i) { return i * 0.125; });
  const auto b = register_of<half>([](uint32_t) { return 8; });
  RegTensor<float> d;
  FusedExpSub<float, half, RegLayout::ONE>(d, a, b, CreateMask<half>());
  for (int i = 0; i < 64; ++i) EXPECT_FLOAT_EQ(lanes_in(d)[i], std::exp((2 * i + 1) * 0.125 - 8));
}

KERNEL_TEST(RegisterArithmetic, TruncateAndAddCGiveTheManualsExamples) {
  const float given[] = {-37.063736F, 64.17277F, -33.448692F, 2.5F};
  const auto a = register_of<float>([&](uint32_t i) { return given[i % 4]; });
  RegTensor<float> d;
  Truncate<float, RoundMode::CAST_FLOOR>(d, a, CreateMask<float>());
  EXPECT_LANES(d, (std::array{-38, 64, -34, 2}[i % 4]));
  auto h = register_of<half>([](uint32_t i) { return i + 0.5; });
  Truncate<half, RoundMode::CAST_NONE>(h, h, CreateMask<half>());
  EXPECT_LANES(h, i + i % 2);

  const auto words = register_of<uint32_t>([](uint32_t i) { return i == 0 ? 4294967295U : 3; });
  RegTensor<uint32_t> sums, high;
  MaskReg carry;
  AddC(carry, sums, words, register_of<uint32_t>([](uint32_t) { return 2; }),
       CreateMask<float, MaskPattern::ALLF>(), CreateMask<float>());
  EXPECT_LANES(sums, i == 0 ? 1 : 5);
  EXPECT_LANES(ones_under<float>(carry), i == 0);
  Mull(sums, high, words, words, CreateMask<float>());
  EXPECT_LANES(high, i == 0 ? 0xFFFFFFFE : 0);
}

KERNEL_TEST(RegisterCast, PairsAWideLaneWithOneNarrowLaneInIt) {
  static constexpr CastTrait kOdd{RegLayout::ONE, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                  RoundMode::CAST_RINT};
  static constexpr CastTrait kEvenMerging{RegLayout::ZERO, SatMode::SAT, MaskMergeMode::MERGING,
                                          RoundMode::CAST_RINT};
  auto halves = register_of<half>([](uint32_t i) { return i; });
  RegTensor<float> floats;
  Cast<float, half, kOdd>(floats, halves, first<float>(60));
  EXPECT_LANES(floats, i < 60 ? 2 * i + 1 : 0);
  Cast<half, float, kOdd>(halves, floats, CreateMask<float>());
  EXPECT_LANES(halves, i % 2 == 1 && i < 120 ? i : 0);
  Duplicate(floats, 1e9F);
  Cast<half, float, kEvenMerging>(halves, floats, first<float>(2));
  EXPECT_LANES(halves, i % 2 == 1 ? (i < 120 ? i : 0) : (i < 4 ? 65504 : 0));
}

TEST(ScalarCast, ReadsASmallFloat) {
  EXPECT_EQ(AscendC::Cast(fp8_e4m3fn_t{0x7E}), 448);
  EXPECT_EQ(AscendC::Cast(fp4x2_e2m1_t{0x7B}), -1.5);
}

KERNEL_TEST(RegisterCast, IntegersSaturateOrWrap) {
  static constexpr CastTrait kWrap{RegLayout::TWO, SatMode::NO_SAT};
  static constexpr CastTrait kClamp{RegLayout::TWO, SatMode::SAT};
  const auto words = register_of<int32_t>([](uint32_t i) { return 10 * static_cast<int>(i) - 20; });
  RegTensor<uint8_t> bytes;
  // The trait counts only once bit 60 is cleared.
  Cast<uint8_t, int32_t, kWrap>(bytes, words, CreateMask<int32_t>());
  EXPECT_LANES(bytes, i % 4 == 2 ? std::clamp<int>(i / 4 * 10 - 20, 0, 255) : 0);
  AscendC::SetCtrlSpr<60, 60>(0);
  Cast<uint8_t, int32_t, kWrap>(bytes, words, CreateMask<int32_t>());
  EXPECT_LANES(bytes, i % 4 == 2 ? (i / 4 * 10 + 236) % 256 : 0);
  Cast<uint8_t, int32_t, kClamp>(bytes, words, CreateMask<int32_t>());
  EXPECT_LANES(bytes, i % 4 == 2 ? std::clamp<int>(i / 4 * 10 - 20, 0, 255) : 0);
}

KERNEL_TEST(RegisterReductions, LeaveTheirResultsInTheLowLanes) {
  const auto a = register_of<float>([](uint32_t i) { return i % 10; });
  RegTensor<float> d;
  ReduceSum(d, a, first<float>(12));
  EXPECT_LANES(d, i == 0 ? 46 : 0);
  Reduce<ReduceType::MAX>(d, a, CreateMask<float>());
  EXPECT_EQ(lanes_in(d)[0], 9);
  EXPECT_EQ(lanes_in((RegTensor<uint32_t>&)d)[1], 9U);
  ReduceMinWithDataBlock(d, a, CreateMask<float>());
  EXPECT_LANES(d, i == 4 ? 2 : 0);
  PairReduceElem(d, a, CreateMask<float>());
  EXPECT_LANES(d, i < 32 ? 2 * (2 * i % 10) + 1 : 0);
  RegTensor<int32_t> wide;
  Reduce(wide, register_of<int16_t>([](uint32_t) { return 30000; }), CreateMask<int16_t>());
  EXPECT_EQ(lanes_in(wide)[0], 128 * 30000);
}

KERNEL_TEST(RegisterReductions, HistogramsAddToTheirCounts) {
  const auto bytes = register_of<uint8_t>([](uint32_t i) { return 128 + i % 4; });
  auto counts = register_of<uint16_t>([](uint32_t) { return 1; });
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(
      counts, bytes, CreateMask<uint8_t>());
  EXPECT_LANES(counts, 1 + 64 * std::min(i + 1, 4U));
}

KERNEL_TEST(RegisterShuffles, MoveLanesEvenInPlace) {
  RegTensor<int16_t> a, b;
  Arange(a, 0);
  Arange<int16_t, IndexOrder::DECREASE_ORDER>(b, -128);
  Interleave(a, b, a, b);
  EXPECT_LANES(b, i % 2 == 0 ? 64 + i / 2 : -65 - i / 2);
  DeInterleave(a, b, a, b);
  EXPECT_LANES(b, -1 - i);
  RegTensor<int32_t> wide;
  UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(wide, b);
  EXPECT_LANES(wide, -65 - i);
  RegTensor<uint16_t> packed;
  Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(packed, wide);
  EXPECT_LANES(packed, i < 64 ? 0 : -1 - i);
  Gather(b, a, register_of<uint16_t>([](uint32_t i) { return 127 - i; }));
  EXPECT_LANES(b, 127 - i);
  Duplicate(a, b, first<int16_t>(3));
  EXPECT_LANES(a, i < 3 ? 127 : 0);
}

TEST(Registers, OfUnlikeTypesOrOnAnotherChipAreRefused) {
  EXPECT_TRUE(faulted(run_on_950([] {
                        RegTensor<float> floats;
                        RegTensor<half> halves;
                        Add(floats, floats, halves, CreateMask<float>());
                      }),
                      FaultId::Unsupported, "128 x float16"));
  EXPECT_TRUE(faulted(run_kernel([] {
                        __VEC_SCOPE__ {}
                      }),
                      FaultId::Unsupported, "Ascend910B1"));
}

TEST(Registers, AResultThatRestsOnAGuessSaysSo) {
  const LaunchResult result = run_on_950([] {
    RegTensor<int32_t> lanes;
    Arange<int32_t, IndexOrder::DECREASE_ORDER>(lanes, 0);
  });
  EXPECT_NE(find(result, FaultId::Unconfirmed, Severity::Note, "DECREASE_ORDER"), nullptr);
}

}  // namespace
}  // namespace hostcore::testing
