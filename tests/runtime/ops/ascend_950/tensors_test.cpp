#include <cmath>
#include <complex>

#include "on_950.h"
#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"

// The 950's own rules for the calls on tensors.
namespace hostcore::testing {
namespace {

using namespace AscendC;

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

KERNEL_TEST(TensorsOn950, ARepeatOfBytesHas256Lanes) {
  TPipe pipe;
  const auto a = tensor_of<uint8_t>(pipe, 1024, [](int i) { return i % 101; });
  const auto b = tensor_of<uint8_t>(pipe, 1024, [](int) { return 0; });
  // Two repeats of 200 lanes, into every other block.
  Add(b, a, a, 200, 2, {2, 1, 1, 16, 8, 8});
  const auto source_of = [](uint32_t i) { return i / 64 * 32 + i % 32; };
  EXPECT_TENSOR(b, 1024, i % 64 < 32 && source_of(i) % 256 < 200 ? source_of(i) % 101 * 2 : 0);

  for (const int32_t count : {100, 256, 600, 700}) {
    Duplicate(b, uint8_t{0}, 1024);
    SetMaskCount();
    SetVectorMask<uint8_t, MaskMode::COUNTER>(count);
    Adds<uint8_t, false>(b, a, 1, MASK_PLACEHOLDER, 1, {});
    Add<uint8_t, false>(b, b, a, MASK_PLACEHOLDER, 1, {});
    SetMaskNorm();
    ResetMask();
    EXPECT_TENSOR(b, 1024, static_cast<int32_t>(i) < count ? i % 101 * 2 + 1 : 0);
  }
}

TEST(TensorsOn950, AMaskOfBitsForBytesIsTakenToHaveFourWords) {
  const auto kernel = [] {
    TPipe pipe;
    const auto a = tensor_of<uint8_t>(pipe, 512, [](int i) { return i % 101; });
    for (const uint64_t low : {0, 5}) {
      const auto b = tensor_of<uint8_t>(pipe, 512, [](int) { return 255; });
      const uint64_t bits[] = {low, 0, 0xF0, uint64_t{1} << 63};
      Add(b, a, a, bits, 2, {});
      EXPECT_TENSOR(b, 512, (bits[i % 256 / 64] >> i % 64 & 1) != 0 ? i % 101 * 2 : 255);
    }
  };
  for (const Mode mode : {Mode::Exact, Mode::Check}) {
    const LaunchResult result = run_on_950(kernel, mode);
    EXPECT_TRUE(succeeded(result));
    EXPECT_NE(find(result, FaultId::Unconfirmed, Severity::Note, "mask of bits"), nullptr);
  }
}

TEST(TensorsOn950, AMaskThatCannotCoverARepeatOfBytesIsRefused) {
  const auto run = [](void (*call)(const LocalTensor<uint8_t>&), Mode mode = Mode::Exact) {
    const auto kernel = [&] {
      TPipe pipe;
      call(tensor_of<uint8_t>(pipe, 1024, [](int) { return 0; }));
    };
    return run_on_950(kernel, mode);
  };
  EXPECT_TRUE(faulted(run([](auto& a) { Add<uint8_t, false>(a, a, a, MASK_PLACEHOLDER, 1, {}); }),
                      FaultId::NotImplemented, "under the mask register"));
  const auto gather = [](auto& a) {
    Gather(a, a, a.template ReinterpretCast<uint32_t>(), 0, 256, 1, 8);
  };
  EXPECT_TRUE(faulted(run(gather), FaultId::NotImplemented, "give it a count"));
  EXPECT_TRUE(succeeded(run([](auto& a) { Add(a, a, a, 256, 1, {}); }, Mode::Check)));
  EXPECT_TRUE(faulted(run([](auto& a) { Add(a, a, a, 257, 1, {}); }, Mode::Check),
                      FaultId::ParameterRange, "only 256 lanes"));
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

KERNEL_TEST(TensorsOn950, BitsFiftyAndFiftyNineOfCtrlKeepNanAndWrapIntegers) {
  TPipe pipe;
  const auto a = tensor_of<float>(pipe, 8, [](int i) { return i == 0 ? NAN : 70000; });
  const auto halves = make_local<half>(pipe, 16);
  const auto shorts = make_local<int16_t>(pipe, 16);
  SetCtrlSpr<48, 48>(0);
  for (const int bit : {0, 1, 0}) {
    SetCtrlSpr<50, 50>(bit);
    SetCtrlSpr<59, 59>(bit);
    Cast(halves, a, RoundMode::CAST_RINT, 8);
    Cast(shorts, a, RoundMode::CAST_RINT, 8);
    EXPECT_EQ(halves.GetValue(0).bits(), bit == 1 ? 0x7E00 : 0);
    EXPECT_EQ(halves.GetValue(1), 65504.0F);
    EXPECT_EQ(shorts.GetValue(1), bit == 1 ? 70000 - 65536 : 32767);
    static constexpr Reg::CastTrait kTrait{Reg::RegLayout::ZERO, Reg::SatMode::SAT};
    Reg::RegTensor<int16_t> narrow;
    Reg::Cast<int16_t, float, kTrait>(narrow, register_of<float>([](int) { return 70000; }),
                                      Reg::CreateMask<float>());
    EXPECT_LANES(narrow, i % 2 == 0 ? shorts.GetValue(1) : 0);
  }
}

KERNEL_TEST(TensorsOn950, CastHybridIsToNearestNearOneAndElsewhereFollowsTheLastBits) {
  // From 16 to 32, hifloat8 steps by 4. 17 drops a quarter of a step, and 19 three quarters.
  const float given[] = {1.0625F, 1.05F, 17, 17 + 0x3FFFp-19F, -19, 16, 50000, 0};
  const float expected[] = {1.125F, 1, 20, 16, -20, 16, INFINITY, 0};
  TPipe pipe;
  const auto a = tensor_of<float>(pipe, 8, [&](int i) { return given[i]; });
  const auto codes = make_local<hifloat8_t>(pipe, 32);
  Cast(codes, a, RoundMode::CAST_HYBRID, 8);
  Cast(a, codes, RoundMode::CAST_NONE, 8);
  EXPECT_TENSOR(a, 8, expected[i]);
}

KERNEL_TEST(TensorsOn950, ComputeOnComplexNumbers) {
  using Exact = std::complex<double>;
  TPipe pipe;
  const auto a = tensor_of<complex64>(pipe, 40, [](int i) { return complex64(i, 3); });
  const auto b = make_local<complex64>(pipe, 40);
  Duplicate(b, complex64(1, -1), 40);
  Mul(a, a, b, 40);
  Adds(a, a, complex64(0, 5), 40);
  Sub(a, a, b, 40);
  Div(a, a, b, 40);
  const auto narrow = tensor_of<complex32>(pipe, 8, [](int i) { return complex32(i, 2); });
  Mul(narrow, narrow, narrow, 8);
  for (int i = 0; i < 40; ++i) {
    const Exact by(1, -1);
    EXPECT_EQ(Exact(a.GetValue(i).real, a.GetValue(i).imag),
              (Exact(i, 3) * by + Exact(0, 5) - by) / by);
    const complex32 square = narrow.GetValue(i % 8);
    EXPECT_EQ(Exact(square.real, square.imag), Exact(i % 8, 2) * Exact(i % 8, 2));
  }
}

KERNEL_TEST(TensorsOn950, TakeAScalarOnEitherSideAndReduceIntegers) {
  TPipe pipe;
  const auto a = tensor_of<int64_t>(pipe, 40, [](int64_t i) { return i << 33; });
  const auto result = make_local<int64_t>(pipe, 8);
  Subs(a, 7, a, 40);
  Neg(a, a, 39);
  Ors(a, a, 2, 40);
  const auto value = [](int64_t i) { return (i < 39 ? (i << 33) - 7 : 7 - (i << 33)) | 2; };
  EXPECT_TENSOR(a, 40, value(i));
  ReduceMax(result, a, a, 40, true);
  EXPECT_TENSOR(result, 2, i == 0 ? value(38) : 38);
  const uint32_t shape[] = {2, 3};
  ReduceSum<int64_t, Pattern::Reduce::AR>(result, a, shape, true);
  EXPECT_TENSOR(result, 2, value(4 * i) + value(4 * i + 1) + value(4 * i + 2));
  ReduceSum<int64_t, Pattern::Reduce::RA>(result, a, shape, true);
  EXPECT_TENSOR(result, 3, value(i) + value(4 + i));
  Duplicate(a, result[1], 35);
  EXPECT_TENSOR(a, 40, i < 35 ? result.GetValue(1) : value(i));
  static constexpr BinaryConfig kScalarFirst{0};
  Subs<int64_t, true, kScalarFirst>(a, result, a, 3);
  EXPECT_TENSOR(a, 3, result.GetValue(0) - result.GetValue(1));
  static_assert(Ops::Base::CeilAlign(300U, Ops::Base::GetVRegSize()) == 512);
}

TEST(TensorsOn950, NameTheCallThatHostcoreLacks) {
  static const LocalTensor<half> x;
  const std::pair<void (*)(), const char*> calls[] = {
      {[] { DataCopyL1ToUB(x, x, 16); }, "DataCopyL1ToUB"},
      {[] { LoadDataWithTranspose(x, x, LoadData2dTransposeParamsV2()); },
       "LoadDataWithTranspose"}};
  for (const auto& [call, name] : calls)
    EXPECT_TRUE(faulted(run_on_950(call), FaultId::Unsupported, std::string("lacks ") + name));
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
