#include "on_950.h"

// The copies that the 950 adds, within a core and between the cores of a block.
namespace hostcore::testing {
namespace {

using namespace AscendC;

GmArray<int32_t> counting(std::size_t count) {
  return GmArray<int32_t>(values_of<int32_t>(count, [](uint32_t i) { return i; }));
}

// In each mode, and with nothing for the checker to say.
void expect_clean(
    const TestKernel& kernel, const std::function<void()>& verify = [] {}) {
  for (const Mode mode : {Mode::Fast, Mode::Exact, Mode::Check}) {
    const LaunchResult result = run_on_950(kernel, mode, 2);
    for (const Fault& fault : result.findings)
      EXPECT_EQ(fault.severity, Severity::Note) << to_string(fault);
    verify();
  }
}

TEST(CompactCopies, PackTheirBurstsInUb) {
  const GmArray<int32_t> x = counting(64), y(64);
  expect_clean(
      [&] {
        if (GetBlockIdx() != 0) return;
        TPipe pipe;
        const auto ub = make_local<int32_t>(pipe, 16);
        DataCopyPad<int32_t, PaddingMode::Compact>(ub, x.tensor(), {3, 12, 28, 0, 0},
                                                   {true, 0, 0, -1});
        PipeBarrier<PIPE_ALL>();
        EXPECT_TENSOR(ub, 16, i < 9 ? int32_t(i / 3 * 10 + i % 3) : -1);
        DataCopyPad<int32_t, PaddingMode::Compact>(y.tensor(), ub, {3, 12, 0, 4, 0});
      },
      [&] {
        for (int i = 0; i < 9; ++i) EXPECT_EQ(y[i / 3 * 4 + i % 3], i / 3 * 10 + i % 3);
      });
}

TEST(LoopMode, RepeatsTheCopiesOfOneDirectionUntilItIsReset) {
  const GmArray<int32_t> x = counting(1024), y(256);
  expect_clean(
      [&] {
        if (GetBlockIdx() != 0) return;
        TPipe pipe;
        const auto ub = make_local<int32_t>(pipe, 256);
        SetLoopModePara({2, 3, 400, 128, 1200, 256}, DataCopyMVType::OUT_TO_UB);
        DataCopyPad(ub, x.tensor(), {1, 128, 0, 0, 0}, {});
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        DataCopy(ub[192], x.tensor()[900], 64);
        PipeBarrier<PIPE_ALL>();
        SetLoopModePara(LoopModeParams{2, 1, 512, 512}, DataCopyMVType::UB_TO_OUT);
        DataCopy(y.tensor(), ub, 128);
      },
      [&] {
        EXPECT_EQ(y.values(), values_of<int32_t>(256, [](uint32_t i) {
                    return i >= 192 ? 708 + i : i / 64 * 300 + i / 32 % 2 * 100 + i % 32;
                  }));
      });
}

TEST(CopiesAlongAxes, TransposeBroadcastAndPad) {
  static constexpr MultiCopyConfig kNearest{true, 1, 1};
  const GmArray<int32_t> x = counting(24);
  expect_clean([&] {
    TPipe pipe;
    const auto ub = make_local<int32_t>(pipe, 48);
    const auto copied = [] { PipeBarrier<PIPE_ALL>(); };
    DataCopy(ub, x.tensor(), MultiCopyParams<int32_t, 3>{{{6, 1, 0}, {1, 4, 24}, {4, 6, 2}}, 0});
    copied();
    EXPECT_TENSOR(ub, 48, int32_t(i % 4 * 6 + i / 4 % 6));
    // Two rows of three, in a frame.
    const NdDmaParams<int32_t, 2> framed{{{1, 6}, {1, 5}, {3, 2}, {2, 0}, {0, 1}}, -1};
    DataCopy<int32_t, 2>(ub, x.tensor(), framed);
    copied();
    EXPECT_TENSOR(ub, 15, i % 5 < 2 || i >= 10 ? -1 : int32_t(i / 5 * 6 + i % 5 - 2));
    DataCopy<int32_t, 2, kNearest>(ub, x.tensor(), framed);
    copied();
    EXPECT_TENSOR(ub, 20, int32_t(i / 10 * 6 + std::clamp(i % 5, 1U, 3U) - 1));
  });
  const auto too_far = [&] {
    DataCopy(LocalTensor<int32_t>(TPosition::VECIN, 0, 8), x.tensor(),
             NdDmaParams<int32_t, 1>{{{100}, {1}, {8}}});
  };
  EXPECT_TRUE(faulted(run_on_950(too_far), FaultId::GmBounds));
}

constexpr uint32_t kM = 16, kN = 32, kK = 16;
float left_at(uint32_t row, uint32_t k) { return float((row * 3 + k) % 7); }
float right_at(uint32_t k, uint32_t column) { return float((k + column * 5) % 11); }
float product_at(uint32_t row, uint32_t column) {
  float sum = 0;
  for (uint32_t k = 0; k < kK; ++k) sum += left_at(row, k) * right_at(k, column);
  return sum;
}

// The first vector core sends A to L1 and the second B. The cube core multiplies them, and `store`
// sends the product back. Then each vector core calls `verify`.
void multiply_across_cores(const std::function<void(LocalTensor<float>, LocalTensor<float>)>& store,
                           const std::function<void(LocalTensor<float>)>& verify) {
  const LocalTensor<half> l1(TPosition::A1, 0, kM * kK + kK * kN);
  const LocalTensor<float> result(TPosition::VECCALC, 4096, kM * kN);
  if ASCEND_IS_AIV {
    const LocalTensor<half> ub(TPosition::VECCALC, 0, kK * kN);
    const bool is_left = GetSubBlockIdx() == 0;
    for (uint32_t i = 0; i < kK * kN; ++i)
      ub.SetValue(i, is_left ? left_at(i / 16, i % 16) : right_at(i % 16, i / 16));
    is_left ? DataCopy(l1, ub, Nd2NzParams(1, kM, kK, 0, kK, kM, 1, 0))
            : DataCopy(l1[kM * kK], ub, kK * kN);
    CrossCoreSetFlag<4, PIPE_MTE3>(1);
    CrossCoreWaitFlag<4, PIPE_V>(2);
    return verify(result);
  }
  const LocalTensor<half> a(TPosition::A2, 0, kM * kK), b(TPosition::B2, 0, kK * kN);
  const LocalTensor<float> c(TPosition::CO1, 0, kM * kN);
  CrossCoreWaitFlag<4, PIPE_MTE1>(1);
  CrossCoreWaitFlag<4, PIPE_MTE1>(17);
  LoadData(a, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
  LoadData(b, l1[kM * kK], LoadData2DParams(0, 2, 1, 0, 0, false, 0));
  PipeBarrier<PIPE_ALL>();
  Mmad(c, a, b, MmadParams(kM, kN, kK, 0, false, true));
  PipeBarrier<PIPE_ALL>();
  store(result, c);
  CrossCoreSetFlag<4, PIPE_FIX>(2);
  CrossCoreSetFlag<4, PIPE_FIX>(18);
}

TEST(BetweenCores, FixpipeGivesEachVectorCoreHalfOfTheRowsOrColumns) {
  static constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};
  for (const uint8_t split : {1, 2}) {
    const uint32_t width = split == 1 ? kN : kN / 2;
    const auto store = [&](LocalTensor<float> ub, LocalTensor<float> c) {
      FixpipeParamsC310<CO2Layout::ROW_MAJOR> params(kN, kM, kM, width);
      params.dualDstCtl = split;
      Fixpipe<float, float, kToUb>(ub, c, params);
    };
    const auto verify = [&](LocalTensor<float> ub) {
      const auto half = static_cast<uint32_t>(GetSubBlockIdx());
      EXPECT_TENSOR(ub, kM * kN / 2,
                    split == 1 ? product_at(half * kM / 2 + i / width, i % width)
                               : product_at(i / width, half * width + i % width));
    };
    expect_clean([&] {
      KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
      multiply_across_cores(store, verify);
    });
  }
}

TEST(BetweenCores, FixpipeTransposesAndScalesForOneVectorCore) {
  const auto store = [](LocalTensor<float> ub, LocalTensor<float> c) {
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(kN, kM, kM, kM);
    params.subBlockId = true;
    params.quantPre = QF322F32_PRE;
    params.deqScalar = 0x3F000000;
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(ub, c, params);
  };
  const auto verify = [](LocalTensor<float> ub) {
    if (GetSubBlockIdx() == 0) return;
    EXPECT_TENSOR(ub, kM * kN, product_at(i % kM, i / kM) / 2);
  };
  expect_clean([&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    multiply_across_cores(store, verify);
  });
}

TEST(BetweenCores, ACopyFromL1ArrivesOnlyWithAWait) {
  const GmArray<int32_t> x = counting(16), y(8);
  const auto kernel = [&](int copies, bool waits) {
    return [&, copies, waits] {
      KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
      const LocalTensor<int32_t> l1(TPosition::A1, 0, 16), ub(TPosition::VECCALC, 64, 8);
      if ASCEND_IS_AIC {
        DataCopy(l1, x.tensor(), 16);
        PipeBarrier<PIPE_ALL>();
        for (int i = 0; i < copies; ++i) DataCopy(ub, l1[8], 8);
      }
      static constexpr SyncAllConfig kAfterMte1{PIPE_MTE1, DEFAULT_SYNC_ALL_CONFIG.waitPipe};
      if (waits) SyncAll<false, kAfterMte1>();
      if ASCEND_IS_AIV
        y.tensor().SetValue(0, ub.GetValue(3) == 11 ? 1 : 2);
    };
  };
  EXPECT_TRUE(succeeded(run_on_950(kernel(1, true))));
  EXPECT_EQ(y[0], 1);
  EXPECT_TRUE(succeeded(run_on_950(kernel(1, false))));
  EXPECT_EQ(y[0], 2);
  EXPECT_NE(find(run_on_950(kernel(2, true), Mode::Check), FaultId::CoreRace, Severity::Warning,
                 "has not waited"),
            nullptr);
}

TEST(BetweenCores, ModeFourReleasesOnlyTheVectorCoreThatItNames) {
  const auto kernel = [] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    ASCEND_IS_AIC ? CrossCoreSetFlag<4, PIPE_FIX>(3) : CrossCoreWaitFlag(3);
  };
  EXPECT_TRUE(faulted(run_on_950(kernel), FaultId::Deadlock));
  EXPECT_TRUE(faulted(run_kernel(kernel), FaultId::ParameterRange, "mode is 4"));
}

}  // namespace
}  // namespace hostcore::testing
