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

template <int kK, bool kHasFinish = false>
void top_k_of_five(Rig& rig) {
  const auto values = rig.filled<float>(8);
  TopK<float, false, kHasFinish, false, TopKMode::TOPK_NSMALL>(
      values, rig.unwritten<int32_t>(8), rig.filled<float>(32, 3), {}, rig.filled<bool>(32, 0), kK,
      TopkTiling(), {1, 32, 5});
  EXPECT_TRUE(holds<float>(values[4], {3, -7}));
}

TEST(TopKRules, KIsAtMostNAndShortRowsTakeNoFinishFlags) {
  EXPECT_TRUE(is_silent(top_k_of_five<5>));
  EXPECT_TRUE(complains(top_k_of_five<6>, Severity::Warning, "k is 6"));
  EXPECT_TRUE(complains(top_k_of_five<5, true>, Severity::Error, "no finish flags"));
  EXPECT_TRUE(is_silent(top_k<4096>));
}

template <int kScratchBytes>
void sum_of_nine_repeats(Rig& rig) {
  Sum(rig.filled<float>(8), rig.filled<float>(576), rig.unwritten<uint8_t>(kScratchBytes),
      {1, 576, 576});
}

template <int kColumns, bool kIsPadded>
void max_of_halves(Rig& rig) {
  const uint32_t shape[] = {2, kColumns};
  ReduceMax<half, Pattern::Reduce::AR>(rig.filled<half>(2), rig.filled<half>(32), shape, kIsPadded);
}

TEST(ReductionRules, SumKeepsAValueForEachRepeatAndPatternsNeedPaddedRows) {
  EXPECT_TRUE(is_silent(sum_of_nine_repeats<64>));
  EXPECT_TRUE(complains(sum_of_nine_repeats<32>, Severity::Warning, "at least 64 bytes"));
  EXPECT_TRUE(is_silent(max_of_halves<3, true>));
  EXPECT_TRUE(complains(max_of_halves<3, false>, Severity::Warning, "srcInnerPad"));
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

template <class T, int kWidth, int kData, int kLeft, int kRight>
void pad_rows(Rig& rig) {
  Pad(rig.filled<T>(64), rig.filled<T>(64), {kLeft, kRight, 0}, PadTiling{2, kWidth, kData});
}

TEST(PadRules, WholeBlocksNeedSpareColumnsAndTakeLessThanABlockOnTheRight) {
  EXPECT_TRUE(is_silent(pad_rows<float, 5, 5, 1, 2>));
  EXPECT_TRUE(is_silent(pad_rows<half, 16, 15, 0, 1>));
  EXPECT_TRUE(faulted(on_rig(pad_rows<half, 16, 16, 0, 1>), FaultId::ParameterRange, "rightPad"));
  EXPECT_TRUE(faulted(on_rig(pad_rows<bfloat16_t, 16, 15, 0, 1>), FaultId::Unsupported));
  EXPECT_TRUE(complains(pad_rows<half, 16, 14, 1, 1>, Severity::Warning, "leftPad"));
  EXPECT_TRUE(complains(pad_rows<float, 5, 5, 0, 11>, Severity::Warning, "less than a block"));
}

template <int kColumns>
void promise_basic_block(Rig& rig) {
  const auto x = rig.filled<float>(8 * kColumns);
  RmsNorm<float, true>(x, x, rig.filled<float>(kColumns), 0, RmsNormTiling{1, 8, kColumns});
}

template <bool kGivesUp>
void reread_after_cumsum(Rig& rig) {
  static constexpr CumSumConfig kConfig{true, kGivesUp, false};
  const auto x = rig.filled<float>(8);
  CumSum<float, kConfig>(rig.filled<float>(8), {}, x, {1, 8});
  EXPECT_EQ(x.GetValue(0), -7);
}

constexpr SoftmaxConfig kTrusts{false};

template <uint32_t kTiledColumns>
void softmax_on_trust(Rig& rig) {
  const auto x = rig.filled<float>(16);
  SoftMax<float, false, false, false, kTrusts>(x, x, SoftMaxTiling{1, kTiledColumns}, {1, 16});
}

template <uint32_t kOffsetRows>
void anti_quantize(Rig& rig) {
  AscendAntiQuant<int8_t, half, false>(rig.filled<half>(64), rig.filled<int8_t>(64),
                                       rig.filled<half>(64), rig.filled<half>(32), 2,
                                       {kOffsetRows, 32, 1, 32});
}

TEST(Promises, ThatAKernelBreaksAreReported) {
  EXPECT_TRUE(is_silent(promise_basic_block<64>));
  EXPECT_TRUE(complains(promise_basic_block<72>, Severity::Warning, "isBasicBlock"));
  EXPECT_TRUE(is_silent(reread_after_cumsum<false>));
  EXPECT_TRUE(complains(reread_after_cumsum<true>, Severity::Error, "undefined-data"));
  EXPECT_TRUE(is_silent(softmax_on_trust<16>));
  EXPECT_TRUE(complains(softmax_on_trust<8>, Severity::Note, "isCheckTiling"));
  EXPECT_TRUE(is_silent(anti_quantize<1>));
  EXPECT_TRUE(complains(anti_quantize<2>, Severity::Note, "offsets"));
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
