#include "runtime/ops/shapes/near.h"
#include "tiling/tiling_api.h"

// What the device refuses of the older high-level calls, each beside a neighbour that it takes.
namespace hostcore::testing {
namespace {

using namespace AscendC;

LaunchResult with_free_ub(uint32_t bytes, void (*call)(const Tensor<float>&)) {
  return run_kernel([&] {
    TPipe pipe;
    const auto x = make_local<float>(pipe, (default_chip().ub_bytes - bytes) / sizeof(float));
    Duplicate(x, 1.0F, 64);
    call(x);
  });
}

TEST(Scratch, ACallThatNeedsSomeStopsWhenNoUbIsFree) {
  const auto tanh = [](const Tensor<float>& x) { Tanh(x[64], x, 64); };
  EXPECT_TRUE(faulted(with_free_ub(0, tanh), FaultId::Scratch, "196608 of 196608 bytes are taken"));
  EXPECT_TRUE(succeeded(with_free_ub(8192, tanh)));
  EXPECT_TRUE(faulted(with_free_ub(0,
                                   [](const Tensor<float>& x) {
                                     SoftMax(x, x, SoftMaxTiling(), {1, 64});
                                   }),
                      FaultId::Scratch));
  EXPECT_TRUE(succeeded(with_free_ub(0, [](const Tensor<float>& x) { Log(x[64], x, 64); })));
  EXPECT_TRUE(complains(
      [](Rig& b) { Sigmoid(b.filled<float>(64), b.filled<float>(64), b.unwritten<uint8_t>(32)); },
      Severity::Error, "at least 256 bytes"));
}

TEST(Scratch, WhatPopStackBufferGaveIsSpoiltByACallWithoutScratch) {
  EXPECT_TRUE(complains(
      [](Rig& b) {
        const auto x = b.filled<float>(64), y = b.filled<float>(64);
        Tensor<float> stack;
        PopStackBuffer<float, TPosition::LCM>(stack);
        Duplicate(stack, 2.0F, 8);
        Tanh(y, x, 64);
        EXPECT_EQ(stack.GetValue(0), 2);
      },
      Severity::Error, "undefined-data"));
}

TEST(AccuracyFlags, ThoseWhoseResultsAreNotPublishedAreRefusedByName) {
  EXPECT_TRUE(faulted(
      on_rig([](Rig& b) { Gelu<half, true, true>(b.filled<half>(16), b.filled<half>(16), 16); }),
      FaultId::Unsupported, "lacks Gelu with highPerformance"));
  EXPECT_TRUE(
      faulted(on_rig([](Rig& b) { Exp<float, 9>(b.filled<float>(8), b.filled<float>(8), 8); }),
              FaultId::Unsupported, "taylorExpandLevel"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        const auto x = b.filled<float>(8);
        Exp<float, 10, true>(b.filled<float>(8), x, 8);
        EXPECT_EQ(x.GetValue(0), -7);
      },
      Severity::Error, "undefined-data"));
}

constexpr TopKConfig kSmallest{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, false};

template <int kInner, TopKMode kMode = TopKMode::TOPK_NORMAL, int kTiledK = 8>
void top_k(Rig& rig) {
  TopkTiling tiling;
  TopKTilingFunc(platform_ascendc::PlatformAscendC(), kInner, 1, kTiledK, 4, false, kMode, false,
                 tiling);
  const auto src = rig.unwritten<float>(kInner), values = rig.unwritten<float>(8);
  ArithProgression(src, 9.0F, 1.0F, kInner);
  TopK<float, false, false, false, kMode, kSmallest>(values, rig.unwritten<int32_t>(8), src, {}, {},
                                                     8, tiling, {1, kInner, 20});
  EXPECT_EQ(values.GetValue(1), 10);
}

TEST(TopKRules, RowsAreMultiplesOfThirtyTwoAndMatchTheTiling) {
  on_every_isa(top_k<64>);
  on_every_isa(top_k<32, TopKMode::TOPK_NSMALL>);
  static_assert(defaultTopKConfig.sorted);
  EXPECT_TRUE(complains(top_k<40>, Severity::Error, "inner is 40"));
  EXPECT_TRUE(complains(top_k<64, TopKMode::TOPK_NSMALL>, Severity::Error, "TOPK_NSMALL"));
  EXPECT_TRUE(complains(top_k<4128>, Severity::Warning, "4096"));
  EXPECT_TRUE(complains(top_k<64, TopKMode::TOPK_NORMAL, 16>, Severity::Warning, "tiling"));
}

template <class T>
void sum_rows(Rig& rig) {
  const uint32_t shape[] = {2, 16};
  ReduceSum<T, Pattern::Reduce::AR>(rig.filled<T>(2), rig.filled<T>(32), shape, true);
}

TEST(ReductionRules, PatternsNeedFloatOnA2AndSumNeedsPaddedRows) {
  on_every_isa(sum_rows<float>);
  EXPECT_TRUE(faulted(on_rig(sum_rows<half>), FaultId::Unsupported, "float16"));
  EXPECT_TRUE(faulted(on_rig(sum_rows<float>, {.chip = &find_chip("310P")}), FaultId::Unsupported));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        Sum(b.filled<half>(2), b.filled<half>(6), {2, 3, 3});
      },
      Severity::Error, "inner is 3"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        CumSum(b.filled<half>(6), b.filled<half>(3), b.filled<half>(6), {2, 3});
      },
      Severity::Warning, "inner is 3"));
}

TEST(PadRules, ThePaddedSideIsWholeBlocks) {
  EXPECT_TRUE(complains(
      [](Rig& b) {
        Pad(b.filled<float>(16), b.filled<float>(16), {0, 2, 0}, PadTiling{2, 5, 5});
      },
      Severity::Error, "padded width is 7"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        UnPad(b.filled<float>(16), b.filled<float>(16), {0, 2}, UnPadTiling{2, 7});
      },
      Severity::Error, "srcWidth is 7"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        UnPad(b.filled<float>(16), b.filled<float>(16), {1, 2}, UnPadTiling{2, 8});
      },
      Severity::Warning, "leftPad"));
  EXPECT_TRUE(
      faulted(on_rig([](Rig& b) {
                UnPad(b.filled<int8_t>(32), b.filled<int8_t>(32), {0, 2}, UnPadTiling{1, 32});
              }),
              FaultId::Unsupported, "int8"));
}

}  // namespace
}  // namespace hostcore::testing
