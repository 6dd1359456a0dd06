#include <cmath>

#include "on_950.h"

// The 950's own rules for the calls on tensors.
namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T, class Value>
LocalTensor<T> tensor_of(TPipe& pipe, uint32_t count, Value value) {
  const LocalTensor<T> tensor = make_local<T>(pipe, count);
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, value(i));
  return tensor;
}

#define EXPECT_TENSOR(tensor, count, expression) \
  for (uint32_t i = 0; i < (count); ++i) ASSERT_EQ(tensor.GetValue(i), expression) << i

KERNEL_TEST(TensorsOn950, TakeTheTypesThatRegistersDo) {
  TPipe pipe;
  const auto wide = tensor_of<int64_t>(pipe, 100, [](int64_t i) { return i << 33; });
  Muls(wide, wide, int64_t{-3}, 99);
  EXPECT_TENSOR(wide, 100, (int64_t{i} << 33) * (i < 99 ? -3 : 1));
  const auto bytes = tensor_of<int8_t>(pipe, 320, [](int i) { return i; });
  Add(bytes, bytes, bytes, 320);
  EXPECT_TENSOR(bytes, 320, static_cast<int8_t>(2 * i));
  const auto bfloats = tensor_of<bfloat16_t>(pipe, 16, [](int i) { return i; });
  Mul(bfloats, bfloats, bfloats, 16);
  EXPECT_TENSOR(bfloats, 16, float(i * i));
}

KERNEL_TEST(TensorsOn950, HaveCallsOfTheirOwn) {
  TPipe pipe;
  const auto a = tensor_of<float>(pipe, 72, [](int i) { return i * 0.5 - 9; });
  const auto b = tensor_of<float>(pipe, 72, [](int) { return 1; });
  Truncate<float, RoundMode::CAST_ROUND>(a, a, 70);
  AbsSub(b, a, b, 70);
  EXPECT_TENSOR(b, 72, i < 70 ? std::abs(std::round(i * 0.5 - 9) - 1) : 1);
}

KERNEL_TEST(TensorsOn950, FlushSubnormalsUnlessAConfigKeepsThem) {
  static constexpr SqrtConfig kKeeping{SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
  TPipe pipe;
  const auto a = tensor_of<float>(pipe, 8, [](int i) { return i == 0 ? 0x1p-140F : 4; });
  const auto b = make_local<float>(pipe, 8);
  Sqrt(b, a, 8);
  EXPECT_TENSOR(b, 8, i == 0 ? 0 : 2);
  Sqrt<float, kKeeping>(b, a, 8);
  EXPECT_TENSOR(b, 8, i == 0 ? 0x1p-70F : 2);
}

KERNEL_TEST(TensorsOn950, BitFortyEightOfCtrlChoosesSaturation) {
  TPipe pipe;
  const auto a = tensor_of<half>(pipe, 16, [](int) { return 60000; });
  const auto b = make_local<half>(pipe, 16);
  const int64_t before = GetCtrlSpr<48, 48>();
  SetCtrlSpr<48, 48>(0);
  Add(b, a, a, 16);
  EXPECT_TENSOR(b, 16, 65504.0F);
  SetCtrlSpr<48, 48>(before);
  Add(b, a, a, 16);
  EXPECT_TENSOR(b, 16, INFINITY);
  SetCtrlSpr<60, 60>(0);
  ResetCtrlSpr<60, 60>();
  EXPECT_EQ((GetCtrlSpr<60, 60>()), 1);
}

TEST(OtherChips, HaveNoCtrlRegister) {
  EXPECT_TRUE(faulted(run_kernel([] { SetCtrlSpr<60, 60>(0); }), FaultId::Unsupported, "CTRL"));
}

TEST(CubeOn950, MultipliesEightBitFloats) {
  constexpr uint32_t kM = 32, kN = 32, kK = 64;
  // Codes of 1, 1.5, -2 and 0.25 in each format.
  constexpr uint8_t kE4M3[] = {0x38, 0x3C, 0xC0, 0x28}, kE5M2[] = {0x3C, 0x3E, 0xC0, 0x34};
  constexpr float kValues[] = {1, 1.5, -2, 0.25};
  std::mt19937 random(3);
  const auto a = values_of<int>(kM * kK, [&](uint32_t) { return random() % 4; });
  const auto b = values_of<int>(kN * kK, [&](uint32_t) { return random() % 4; });
  const GmArray<float> c(kM * kN);
  EXPECT_TRUE(succeeded(run_on_950([&] {
    const LocalTensor<fp8_e4m3fn_t> left(TPosition::A2, 0, kM * kK);
    const LocalTensor<fp8_e5m2_t> right(TPosition::B2, 0, kN * kK);
    const LocalTensor<float> sums(TPosition::CO1, 0, kM * kN);
    for (uint32_t line = 0; line < 32; ++line) {
      for (uint32_t k = 0; k < kK; ++k) {
        const uint32_t within = line % 16 * 32 + k % 32;
        left.GetPhyAddr()[(line / 16 * 2 + k / 32) * 512 + within].bits = kE4M3[a[line * kK + k]];
        right.GetPhyAddr()[(k / 32 * 2 + line / 16) * 512 + within].bits = kE5M2[b[line * kK + k]];
      }
    }
    Mmad(sums, left, right, MmadParams(kM, kN, kK - 5, 0, false, true));
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kN, kM, kM, kN, false));
  })));
  EXPECT_EQ(c.values(), values_of<float>(kM * kN, [&](uint32_t i) {
              float sum = 0;
              for (uint32_t k = 0; k < kK - 5; ++k)
                sum += kValues[a[i / kN * kK + k]] * kValues[b[i % kN * kK + k]];
              return sum;
            }));
}

TEST(CubeOn950, HasNoPathFromGmToL0) {
  const GmArray<half> x(256);
  EXPECT_TRUE(faulted(run_on_950([&] {
                        LoadData(LocalTensor<half>(TPosition::B2, 0, 256), x.tensor(),
                                 LoadData2DParams(0, 1, 1, 0, 0, false, 0));
                      }),
                      FaultId::Unsupported, "from GM to L0"));
}

}  // namespace
}  // namespace hostcore::testing
