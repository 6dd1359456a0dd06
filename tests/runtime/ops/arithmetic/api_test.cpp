#include <cmath>
#include <random>

#include "hostcore/input_error.h"
#include "support/kernel_test.h"
#include "tiling/math_tiling.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;
using Values = std::vector<double>;

// Makes tensors of 256 elements that cycle through the given values.
struct Ub {
  template <class T>
  LocalTensor<T> make(const Values& values = {0}, std::uint32_t count = 256) {
    const auto tensor = make_local<T>(pipe, count);
    for (std::uint32_t i = 0; i < count; ++i) tensor.SetValue(i, values[i % values.size()]);
    return tensor;
  }
  TPipe pipe;
};

template <class T>
Values head(const LocalTensor<T>& tensor, std::uint32_t count) {
  Values values;
  for (std::uint32_t i = 0; i < count; ++i)
    values.push_back(static_cast<double>(tensor.GetValue(i)));
  return values;
}

template <class T>
Values as(Values values) {
  for (double& value : values) value = static_cast<T>(value);
  return values;
}

LaunchResult run(const std::function<void(Ub&)>& kernel, const RunOptions& options = {}) {
  return run_kernel(
      [&] {
        Ub ub;
        kernel(ub);
      },
      options);
}

#define KERNEL_TEST(Suite, Name)                                                            \
  void Name(Ub& ub);                                                                        \
  TEST(Suite, Name) {                                                                       \
    for (const Isa isa : available_isas()) EXPECT_TRUE(succeeded(run(Name, {.isa = isa}))); \
  }                                                                                         \
  void Name(Ub& ub)

// Runs the call, and compares the start of the tensor with the values.
#define GIVES(call, tensor, ...) \
  call;                          \
  EXPECT_EQ(head(tensor, Values{__VA_ARGS__}.size()), (Values{__VA_ARGS__})) << #call

KERNEL_TEST(PublishedVectors, ReciprocalAndRsqrtAreTheDevicesEstimates) {
  const auto x = ub.make<float>({1.2017815, -8.758528, -3.9551935, -1.3599057, -2.319316});
  Reciprocal(x, x, 5);
  EXPECT_EQ(head(x, 5), as<float>({0.83203125, -0.11401367, -0.2529297, -0.734375, -0.43164062}));
  const auto h = ub.make<half>({1, 2, 3, 4, 128});
  Rsqrt(h, h, 5);
  EXPECT_EQ(head(h, 5), as<half>({0.998, 0.705, 0.576, 0.499, 0.08813}));
}

KERNEL_TEST(PublishedVectors, AddFollowsBothKindsOfMask) {
  const auto x = ub.make<int16_t>(), first = ub.make<int16_t>(), even = ub.make<int16_t>();
  CreateVecIndex(x, 1, 128);
  uint64_t mask[] = {0x5555555555555555, 0x5555555555555555};
  Add(first, x, x, 64, 1, {1, 1, 1, 8, 8, 8});
  Add(even, x, x, mask, 1, {1, 1, 1, 8, 8, 8});
  for (int i = 0; i < 128; ++i) {
    EXPECT_EQ(first.GetValue(i), i < 64 ? 2 * i + 2 : 0);
    EXPECT_EQ(even.GetValue(i), i % 2 == 0 ? 2 * i + 2 : 0);
  }
}

KERNEL_TEST(PublishedVectors, ShiftsKeepASignedElementsSign) {
  const auto x = ub.make<uint16_t>({0xAAAA}), y = ub.make<uint16_t>();
  const auto sx = x.ReinterpretCast<int16_t>(), sy = y.ReinterpretCast<int16_t>();
  GIVES(ShiftLeft(y, x, 1, 1), y, 0x5554);
  GIVES(ShiftLeft(sy, sx, 1, 1), y, 0x5554);
  GIVES(ShiftLeft(sy, sx, 3, 1, 1, {}), y, 0x5550);
  GIVES(ShiftRight(y, x, 1, 1), y, 0x5555);
  GIVES(ShiftRight(sy, sx, 1, 1), y, 0xD555);
  GIVES(ShiftRight(sy, sx, 3, 1, 1, {}), y, 0xF555);
  GIVES(ShiftRight(sy, sx, 2, 1, 1, {}, true), y, 0xEAAB);
}

KERNEL_TEST(PublishedVectors, SelectLeavesMaskedLanesAlone) {
  const auto dst = ub.make<float>({-1, -2, -3, -4, -5, -6, -7, -8});
  GIVES(
      Select(dst, ub.make<uint8_t>({0xF0}), ub.make<float>({1, 2, 3, 4, 5, 6, 7, 8}),
             ub.make<float>({9, 10, 11, 12, 13, 14, 15, 16}), SELMODE::VSEL_CMPMASK_SPR, 4, 1, {}),
      dst, 9, 10, 11, 12, -5, -6, -7, -8);
}

KERNEL_TEST(PublishedVectors, CastsAndRoundingCallsRoundAsNamed) {
  const auto x = ub.make<float>({0.5, 0.5 + 0x1p-12}), y = ub.make<float>();
  const auto h = ub.make<half>();
  for (int mode = 1; mode <= 6; ++mode) {
    const bool up = mode == 3 || mode == 4 || mode == 6;
    GIVES(Cast(h, x, static_cast<RoundMode>(mode), 64, 1, {1, 1, 4, 8}), h, 0.5,
          up ? 0.5 + 0x1p-11 : 0.5);
    if (mode == 6) break;
    GIVES(Cast(y, x, static_cast<RoundMode>(mode), 1), y, up ? 1.0 : 0.0);
  }
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5F)), 3);
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_RINT>(2.5F)), 2);
  GIVES(Round(y, ub.make<float>({3.5, -3.4}), 2), y, 4, -3);
  GIVES(Trunc(y, ub.make<float>({3.9, -3.9})), y, 3, -3);
  GIVES(Frac(y, ub.make<float>({-258.41888, 5592.625})), y, -0.41888428F, 0.625);
}

TEST(PublishedVectors, SaturationModeReplacesInfAndNan) {
  for (const RunOptions& options :
       {RunOptions{}, {.saturate = true}, {.chip = &find_chip("310P")}}) {
    EXPECT_TRUE(succeeded(run(
        [&](Ub& ub) {
          const auto x = ub.make<half>({12}), y = ub.make<half>({-1});
          const bool saturates = options.saturate || options.chip != nullptr;
          GIVES(Exp(x, x, 1), x, saturates ? 65504 : HUGE_VAL);
          Sqrt(y, y, 1);
          EXPECT_EQ(y.GetValue(0).bits(), saturates ? 0 : 0x7E00);
        },
        options)));
  }
}

KERNEL_TEST(Overloads, BasicCallsTakeLooseScalarsAndExplicitArguments) {
  const auto a = ub.make<float>({4, -2}), b = ub.make<float>({2, 8}), y = ub.make<float>();
  const auto h = ub.make<half>({1.5, -3}), g = ub.make<half>();
  GIVES(Abs<float>(y, a, 1, 1, {}), y, 4, 0);
  GIVES(Muls(y, a, 2, 2), y, 8, -4);
  GIVES(Adds(g, h, 0.5, 2, 1, {}), g, 2, -2.5);
  GIVES((Adds<half, half, true>(g, h, 1, 2)), g, 2.5, -2);
  GIVES((Maxs<half, half, true>(g, h, 0, 2, 1, {})), g, 1.5, 0);
  GIVES(Axpy(y, h, 2, 2), y, 11, -10);
  GIVES((Axpy<float, half, true>(y, h, -2, 2, 1, {1, 1, 8, 4})), y, 8, -4);
  GIVES(MulAddDst(y, a, b, 2), y, 16, -20);
  GIVES(MulAddDst(y, a, b, 1, 1, {}), y, 24, -20);
  GIVES(FusedMulAdd(y, a, b, 2), y, 98, 48);
  GIVES(Duplicate(y, 7, 1), y, 7, 48);
  GIVES(Fill(g, 3, 1), g, 3, 0);
  SetVectorMask<float>(0, 2);
  GIVES((Duplicate<float, false>(y, 1, MASK_PLACEHOLDER, 1, 1, 8)), y, 7, 1, 0);
  SetMaskCount();
  SetVectorMask<float, MaskMode::COUNTER>(3);
  GIVES((Muls<float, false>(y, a, 3, 1)), y, 12, -6, 12, 0);
  SetMaskNorm();
  const auto n = ub.make<int32_t>({6, -10});
  SetDeqScale(half(0.25));
  GIVES(Cast(g, n, RoundMode::CAST_NONE, 2), g, 1.5, -2.5);
  GIVES(AddDeqRelu(g, n, n, 2), g, 3, 0);
}

KERNEL_TEST(MaxsAndMins, OrderZerosAndGiveNanForANanScalar) {
  const auto x = ub.make<float>({0.0, -0.0}), y = ub.make<float>();
  Maxs(y, x, 0.0F, 2);
  EXPECT_FALSE(std::signbit(y.GetValue(1)));
  Mins(y, x, -0.0F, 2);
  EXPECT_TRUE(std::signbit(y.GetValue(0)));
  Maxs(y, x, NAN, 2);
  EXPECT_TRUE(std::isnan(y.GetValue(0)));
  Mins(y, x, NAN, 2);
  EXPECT_TRUE(std::isnan(y.GetValue(0)));
}

KERNEL_TEST(Overloads, OperatorsWriteIntoTheirTarget) {
  auto a = ub.make<float>({4, -2}), b = ub.make<float>({2, 8}), y = ub.make<float>();
  auto bits = ub.make<uint8_t>({0}, 32);
  const auto alias = y;
  GIVES(y = a * b, alias, 8, -16);
  GIVES(y = a / b, alias[254], 2, -0.25);
  GIVES(y = a - b, alias, 2, -10);
  GIVES(y = a + b, alias, 6, 6);
  GIVES(bits = a <= b, bits[31], 0xAA);
  GIVES(bits = a > b, bits, 0x55);
  GIVES(bits = a == b, bits, 0);
  GIVES(bits = a != b, bits, 0xFF);
}

KERNEL_TEST(Overloads, HighLevelCallsWorkInPlaceAndWithAnyScratch) {
  const auto a = ub.make<float>({4, -2}), b = ub.make<float>({2, 3}), y = ub.make<float>();
  const auto tmp = ub.make<uint8_t>({0}, 32);
  GIVES(Sign(y, a, tmp, 1), y, 1, 0);
  GIVES((Sigmoid<float, true>(y[8], y[8], tmp)), y[255], 0.5);
  GIVES(Log2(y, a, 1), y, 2);
  GIVES(Power(y, a, b), y, 16, -8);
  GIVES(Power(y, a, 2, tmp, 2), y, 16, 4);
  GIVES(Power(y, 2, a), y, 16, 0.25);
  GIVES(Fmod(y, a, b, tmp, 2), y, 0, -2);
  GIVES(ClampMax(y, a, tmp, 1, 2), y, 1, -2);
  GIVES(ClampMin(y, a, 1, 2), y, 4, 1);
  GIVES(Axpy(y, a, 2, tmp, 2), y, 12, -3);
  GIVES(Swish(y, a, 2, 0), y, 2, -1);
  GIVES(SwiGLU(y, b, a, 0.0F, 2), y, 4, -3);
  const auto near = [&](double want) { EXPECT_NEAR(y.GetValue(1), want, 1e-6); };
  Gelu<float, true, false>(y, a, tmp, 2);
  near(-0.0454023059);
  GeGLU(y, b, a);
  near(3 * -0.0454023059);
  FasterGeluV2(y, a, 2);
  near(-2 * 0.1444 * 0.3548 * 0.3548);
  Exp<float, 10>(y, a, 2);
  near(std::exp(-2));
}

KERNEL_TEST(Fills, ProgressionsCountThroughRepeats) {
  const auto y = ub.make<float>({-1});
  const auto h = ub.make<half>();
  GIVES(CreateVecIndex(y, 5, 2, 2, 1, 16), y[128], 69, 70, -1);
  GIVES(ArithProgression(h, 1, -0.5, 131), h[129], -63.5, -64, 0);
}

KERNEL_TEST(Fills, FillAlsoTakesAGlobalTensor) {
  ub.make<float>();
  const GmArray<float> gm(std::vector<float>{1, 1, 1, 1});
  Fill(gm.tensor(), 3, 2);
  EXPECT_EQ(gm.values(), (std::vector<float>{2, 2, 2, 1}));
}

KERNEL_TEST(Fills, CopyInCounterModeCountsEachRepeat) {
  const auto x = ub.make<int32_t>(), y = ub.make<int32_t>({-1});
  CreateVecIndex(x, 0, 256);
  SetMaskCount();
  GIVES(Copy(y, x, 70, 2, {1, 1, 10, 16}), y[80 + 68], 196, 197, -1);
  SetMaskNorm();
  GIVES(Copy(y, x, 64, 1, {1, 0, 8, 8}), y[62], 6, 7, 64);
}

KERNEL_TEST(CastDeq, FillsHalfOfEachBlockWithSaturatedBytes) {
  const auto x = ub.make<int16_t>({10, -1000, 1000, 3});
  const auto y = ub.make<int8_t>({9}, 512);
  SetDeqScale(0.5F, 1, true);
  GIVES((CastDeq<int8_t, int16_t, false, false>(y, x, 20)), y[32], 6, -128, 127, 3, 9);
  const float scales[16] = {2, 0, 0.25};
  const int16_t offsets[16] = {0, 7};
  const bool signs[16] = {};
  SetDeqScale(ub.make<uint64_t>({0}, 16), VdeqInfo(scales, offsets, signs));
  GIVES(CastDeq(y.ReinterpretCast<uint8_t>(), x, 3, 1, {}), y.ReinterpretCast<uint8_t>()[15], 3, 20,
        7, 250, 9);
}

KERNEL_TEST(CompareMask, HoldsBitsAScalarOrAnAddressForSelect) {
  const auto a = ub.make<float>({1, 5}), b = ub.make<float>({3}), y = ub.make<float>();
  const auto bits = ub.make<uint8_t>({0xFF});
  SetCmpMask(bits);
  Compare(a, b, CMPMODE::GT, 4, {});
  GIVES(GetCmpMask(bits), bits, 0xFA, 0xFF);
  ResetMask();
  GIVES((Select<float, SELMODE::VSEL_CMPMASK_SPR>(y, a, b, 2, {})), y[64], 3, 5, 3, 5, 1);
  SetCmpMask(ub.make<float>({7}));
  GIVES(Select(y, bits, a, 2, {}), y, 7, 5, 7, 5, 1);
  Compares(bits, a, 3, CMPMODE::LT, 128);
  const auto address = ub.make<uint32_t>();
  address.SetValue(0, reinterpret_cast<uintptr_t>(bits.GetPhyAddr()));
  SetCmpMask(address);
  GIVES((Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(y, a, b, 2, {})), y[126], 1, 3);
}

template <class T>
void compare_and_select_at_random(Ub& ub) {
  constexpr std::uint32_t kSize = 2048, kLanes = 256 / sizeof(T), kBlock = kLanes / 8;
  std::mt19937_64 random(1);
  Values x(kSize), z(kSize);
  for (Values* values : {&x, &z}) {
    for (double& value : *values)
      value = random() % 9 == 0 ? NAN : static_cast<int>(random() % 5) - 2;
  }
  const auto a = ub.make<T>(x, kSize), b = ub.make<T>(z, kSize), y = ub.make<T>({0}, kSize);
  const auto bits = ub.make<uint8_t>();
  for (int round = 0; round < 72; ++round) {
    const auto relation = static_cast<CMPMODE>(round % 6);
    const bool counted = round / 6 % 2 == 0;
    const auto mode = static_cast<SELMODE>(round / 12 % 3);
    const bool scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
    const auto some = [&](int limit) { return static_cast<uint8_t>(random() % limit); };
    const auto p = counted ? BinaryRepeatParams{}
                           : BinaryRepeatParams(2, some(3), some(3), 17, some(20), some(20));
    const std::uint32_t count = counted ? 1 + random() % 700 : 3 * kLanes;
    uint64_t mask[] = {random(), random()};
    Duplicate(y, 9, kSize);
    if (counted && scalar) {
      CompareScalar(bits, a, 1, relation, count);
      Select(y, bits, a, 1, mode, count);
    } else if (counted) {
      Compare(bits, a, b, relation, count);
      Select(y, bits, a, b, mode, count);
    } else if (scalar) {
      CompareScalar(bits, a, 1, relation, mask, 3, {1, p.src0BlkStride, 8, p.src0RepStride});
      Select(y, bits, a, 1, mode, mask, 3, p);
    } else {
      Compare(bits, a, b, relation, mask, 3, p);
      Select(y, bits, a, b, mode, mask, 3, p);
    }
    Values want(kSize, 9);
    const auto bit = [&](std::uint32_t i) { return (bits.GetValue(i / 8) >> i % 8 & 1) != 0; };
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t lane = i % kLanes;
      const auto at = [&](int block, int repeat) {
        return (i / kLanes * repeat + lane / kBlock * block) * kBlock + lane % kBlock;
      };
      const double u = x[at(p.src0BlkStride, p.src0RepStride)];
      const double v = scalar ? 1 : z[at(p.src1BlkStride, p.src1RepStride)];
      const bool holds[] = {(u < v), (u > v), u == v, u <= v, u >= v, u != v};
      ASSERT_EQ(bit(i), holds[round % 6]) << "round " << round << ", lane " << i;
      if (counted || (mask[lane / 64] >> lane % 64 & 1) != 0)
        want[at(p.dstBlkStride, p.dstRepStride)] =
            bit(mode == SELMODE::VSEL_CMPMASK_SPR ? lane : i) ? u : v;
    }
    const Values got = head(y, kSize);
    for (std::uint32_t i = 0; i < kSize; ++i)
      ASSERT_TRUE(got[i] == want[i] || (std::isnan(got[i]) && std::isnan(want[i])))
          << "round " << round << ", element " << i;
  }
}

KERNEL_TEST(CompareAndSelect, MatchAScalarModelUnderRandomMasksAndStrides) {
  compare_and_select_at_random<half>(ub);
  compare_and_select_at_random<float>(ub);
}

TEST(Refusals, NameTheCallAndTheCause) {
#define REFUSED(call, id, text, chip_name)                                            \
  EXPECT_TRUE(faulted(run(                                                            \
                          [](Ub& ub) {                                                \
                            [[maybe_unused]] const auto f = ub.make<float>();         \
                            [[maybe_unused]] const auto n = ub.make<int32_t>();       \
                            [[maybe_unused]] const auto b = ub.make<int8_t>({0}, 32); \
                            call;                                                     \
                          },                                                          \
                          {.chip = &find_chip(chip_name)}),                           \
                      FaultId::id, text))
  REFUSED(Cast(b, f, RoundMode::CAST_RINT, 8), Unsupported, "float32 to int8", "910B1");
  REFUSED(Cast(n, f, RoundMode::CAST_NONE, 8), Unsupported, "CAST_NONE", "910B1");
  REFUSED(Div(n, n, n, 8), Unsupported, "Div for int32", "910B1");
  REFUSED(ShiftLeft(n, n, 1, 8), Unsupported, "ShiftLeft", "310P");
  REFUSED(ShiftLeft(n, n, 33, 8), ParameterRange, "0 to 32", "910B1");
  REFUSED(Compare(b, n, n, CMPMODE::LT, 64), Unsupported, "CMPMODE::LT", "910B1");
  REFUSED(Compare(b[1 << 20], f, f, CMPMODE::LT, 64), LocalBounds, "dst", "910B1");
  REFUSED(Abs(n.ReinterpretCast<int16_t>(), n.ReinterpretCast<int16_t>(), 8), Unsupported,
          "Abs for int16", "910B1");
  REFUSED(Select(f, b, f, f[8], SELMODE::VSEL_TENSOR_TENSOR_MODE, 64), Overlap, "src1", "910B1");
  REFUSED(Silu(f, f, 8), Overlap, "Silu", "910B1");
  REFUSED(Sin(f, f, 50000), LocalBounds, "Sin", "910B1");
}

TEST(MathTiling, AsksForATensorsWorthAndRefusesUnknownShapes) {
  std::uint32_t most = 0, least = 0;
  GetSigmoidMaxMinTmpSize(ge::Shape({10, 100}), 4, false, most, least);
  EXPECT_EQ(std::pair(most, least), std::pair(4000U, 256U));
  GetPowerMaxMinTmpSize(ge::Shape({1}), ge::Shape({512}), false, 2, false, most, least);
  EXPECT_EQ(most, 1024U);
  EXPECT_THROW(GetGeluMaxMinTmpSize(ge::Shape({-1}), 2, most, least), InputError);
}

}  // namespace
}  // namespace hostcore::testing
