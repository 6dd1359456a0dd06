#include "runtime/ops/shapes/near.h"
#include "tiling/tiling_api.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kRows = 6;
constexpr uint32_t kColumns = 75;
constexpr uint32_t kPitch = 80;

template <class T>
void check_softmax(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(kRows * kPitch);
  const Tensor<T> src = rig.tensor(x);
  const Tensor<T> dst = rig.filled<T>(x.size());
  const Tensor<T> again = rig.filled<T>(x.size());
  const Tensor<float> sums = rig.unwritten<float>(kRows * 8);
  const Tensor<float> maxima = rig.unwritten<float>(kRows * 8);
  SoftMaxTiling tiling;
  SoftMaxTilingFunc(ge::Shape({kRows, kPitch}), sizeof(T), 1024, tiling);
  const SoftMaxShapeInfo shape{kRows, kPitch, kRows, kColumns};
  SoftMax<T>(dst, sums, maxima, src, rig.unwritten<uint8_t>(kPitch * 4), tiling, shape);
  const uint32_t stored[] = {2, 3, kPitch};
  const uint32_t original[] = {2, 3, kColumns};
  const Tensor<T> noted = rig.tensor(x);
  noted.SetShapeInfo({3, stored, 3, original, DataFormat::ND});
  SimpleSoftMax(again, sums, maxima, noted, {});
  SoftMax(src, src, tiling);
  for (uint32_t i = 0; i < kRows; ++i) {
    const T* row = &x[i * kPitch];
    const double max = *std::max_element(row, row + kColumns);
    double sum = 0;
    double padded_sum = 0;
    for (uint32_t j = 0; j < kPitch; ++j)
      (j < kColumns ? sum : padded_sum) += std::exp(row[j] - max);
    expect_close(maxima, i * 8 + 7, max);
    expect_close(sums, i * 8 + 7, sum);
    for (uint32_t j = 0, at = i * kPitch; j < kPitch; ++j, ++at) {
      expect_close(dst, at, j < kColumns ? std::exp(row[j] - max) / sum : -7);
      expect_close(again, at, dst.GetValue(at));
      expect_close(src, at, std::exp(row[j] - max) / (sum + padded_sum));
    }
  }
}

TEST(SoftMax, MatchesDoubleMathsAndGivesABlockOfEachStatistic) {
  on_every_isa(check_softmax<float>);
  on_every_isa(check_softmax<half>);
  EXPECT_TRUE(faulted(on_rig([](Rig& b) { SoftMax(b.filled<float>(8), b.filled<float>(8), {}); }),
                      FaultId::ParameterRange, "SoftMaxTilingFunc"));
}

template <class T>
void check_norms(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(kRows * kPitch);
  const std::vector<T> gamma = rig.numbers<T>(kPitch);
  const Tensor<T> src = rig.tensor(x);
  const Tensor<T> rms = rig.unwritten<T>(x.size());
  const Tensor<T> layer = rig.unwritten<T>(x.size());
  const Tensor<T> means = rig.unwritten<T>(kRows);
  const Tensor<T> variances = rig.unwritten<T>(kRows);
  RmsNormTiling rms_tiling;
  ASSERT_TRUE(GetRmsNormTilingInfo(ge::Shape({2, 3, kPitch}), ge::Shape({2, 3, kColumns}), 1024,
                                   sizeof(T), rms_tiling));
  LayerNormTiling layer_tiling;
  GetLayerNormNDTillingInfo(ge::Shape({2, 3, kPitch, kColumns}), 1024, sizeof(T), false,
                            layer_tiling);
  RmsNorm(rms, src, rig.tensor(gamma), 0.5, rms_tiling);
  LayerNorm<T>(layer, means, variances, src, rig.tensor(gamma), rig.filled<T>(kPitch, 50), 0.5,
               layer_tiling);
  for (uint32_t i = 0; i < kRows; ++i) {
    const std::vector<double> row(&x[i * kPitch], &x[i * kPitch + kColumns]);
    double mean = 0;
    double square = 0;
    for (const double value : row) mean += value / kColumns, square += value * value / kColumns;
    const double variance = square - mean * mean;
    expect_close(means, i, mean);
    expect_close(variances, i, variance);
    for (uint32_t j = 0; j < kColumns; ++j) {
      expect_close(rms, i * kPitch + j, row[j] / std::sqrt(square + 0.5) * gamma[j]);
      expect_close(layer, i * kPitch + j,
                   (row[j] - mean) / std::sqrt(variance + 0.5) * gamma[j] + 50);
    }
  }
}

TEST(Norms, MatchDoubleMathsOverTheUnpaddedLength) {
  on_every_isa(check_norms<float>);
  on_every_isa(check_norms<half>);
}

constexpr CumSumConfig kDownColumns{false, false, false};

TEST(CumSum, RunsAlongEitherAxis) {
  on_every_isa([](Rig& rig) {
    const Tensor<half> src = rig.tensor<half>({1, 2, 3, 10, 20, 30});
    const Tensor<half> dst = rig.unwritten<half>(6);
    const Tensor<half> last = rig.unwritten<half>(3);
    CumSum(dst, last, src, {2, 3});
    EXPECT_TRUE(holds<half>(dst, {1, 3, 6, 10, 30, 60}) && holds<half>(last, {10, 30, 60}));
    CumSum<half, kDownColumns>(dst, {}, src, {2, 3});
    EXPECT_TRUE(holds<half>(dst, {1, 2, 3, 11, 22, 33}));
  });
}

TEST(Broadcast, StretchesEitherAxisIntoPackedRows) {
  on_every_isa([](Rig& rig) {
    const Tensor<half> src = rig.tensor<half>({1, 2, 3});
    const Tensor<half> dst = rig.filled<half>(48);
    const uint32_t column[] = {2, 1};
    const uint32_t row[] = {1, 3};
    const uint32_t wide[] = {2, 16};
    const uint32_t narrow[] = {2, 3};
    Broadcast<half, 2, 1>(dst, src, narrow, column);
    EXPECT_TRUE(holds<half>(dst, {1, 1, 1, 2, 2, 2, -7}));
    BroadCast<half, 2, 0>(dst, src, narrow, row, rig.unwritten<uint8_t>(32));
    EXPECT_TRUE(holds<half>(dst, {1, 2, 3, 1, 2, 3, -7}));
    BroadCast<half, 1, 0>(dst, src, narrow, row);
    EXPECT_TRUE(holds<half>(dst, {1, 1, 3}));
    // The manual's example.
    Broadcast<half, 2, 1>(dst, src, wide, column);
    std::vector<half> expected(16, 1);
    expected.resize(32, 2);
    EXPECT_TRUE(holds(dst, expected));
  });
  EXPECT_TRUE(faulted(on_rig([](Rig& b) {
                        const uint32_t from[] = {3, 1};
                        const uint32_t to[] = {2, 8};
                        Broadcast<float, 2, 1>(b.filled<float>(16), b.filled<float>(8), to, from);
                      }),
                      FaultId::ParameterRange, "(3, 1) does not stretch"));
}

TEST(Pad, FillsRowsToWholeBlocksAndUnPadPacksThem) {
  on_every_isa([](Rig& rig) {
    const Tensor<float> src = rig.tensor<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    const Tensor<float> dst = rig.filled<float>(16);
    PadTiling tiling;
    PadTilingFunc(ge::Shape({2, 5}), ge::Shape({2, 5}), 256, 4, tiling);
    Pad(dst, src, {1, 2, -1}, tiling);
    EXPECT_TRUE(holds<float>(dst, {-1, 1, 2, 3, 4, 5, -1, -1, -1, 6, 7, 8, 9, 10, -1, -1}));
    PadTilingFunc(ge::Shape({2, 8}), ge::Shape({2, 5}), 256, 4, tiling);
    Pad(dst, dst, {0, 3, 0}, tiling);
    EXPECT_TRUE(holds<float>(dst, {-1, 1, 2, 3, 4, 0, 0, 0, -1, 6, 7, 8, 9, 0, 0, 0}));
    UnPadTiling back;
    UnPadTilingFunc(ge::Shape({2, 8}), 256, 4, back);
    UnPad(src, dst, {0, 5}, rig.unwritten<uint8_t>(32), back);
    EXPECT_TRUE(holds<float>(src, {-1, 1, 2, -1, 6, 7, 7}));
  });
}

BEGIN_TILING_DATA_DEF(NestingTiling)
TILING_DATA_FIELD_DEF(uint32_t, before);
TILING_DATA_FIELD_DEF_STRUCT(optiling::SoftMaxTiling, softmax);
END_TILING_DATA_DEF;

TEST(ShapeTiling, TheHostFormSavesWhatAKernelReads) {
  NestingTiling host;
  SoftMaxTilingFunc(ge::Shape({2, 5, 64}), 4, 4 * 256, host.softmax);
  struct {
    uint64_t before;
    ::SoftMaxTiling softmax;
  } seen;
  host.SaveToBuffer(&seen, sizeof(seen));
  EXPECT_EQ(host.softmax.get_srcK(), 64U);
  EXPECT_EQ(seen.softmax.srcM, 10U);
  EXPECT_EQ(seen.softmax.splitM, 4U);
  EXPECT_EQ(seen.softmax.tailReduceSize, 2U * 8);
}

TEST(ShapeTiling, ScratchRangesAreOrderedAndBadShapesAreRefused) {
  const platform_ascendc::PlatformAscendC& platform =
      *platform_ascendc::PlatformAscendCManager::GetInstance();
  uint32_t most = 0;
  uint32_t least = 0;
  GetBroadCastMaxMinTmpSize(platform, ge::Shape({4, 1}), ge::Shape({4, 9}), 2, false, most, least);
  EXPECT_TRUE(0 < least && least <= most && most % 32 == 0);
  GetLayerNormMaxMinTmpSize(ge::Shape({1, 4, 16, 9}), 2, false, most, least);
  EXPECT_EQ(most, 4 * least);
  EXPECT_EQ(GetSortTmpSize(platform, 64, 2), 64U * 8);
  optiling::TopkTiling tiling;
  EXPECT_TRUE(TopKTilingFunc(platform, 64, 2, 5, 4, false, TopKMode::TOPK_NORMAL, true, tiling));
  EXPECT_FALSE(TopKTilingFunc(platform, 64, 2, 65, 4, false, TopKMode::TOPK_NORMAL, true, tiling));
  EXPECT_FALSE(GetRmsNormMaxMinTmpSize(ge::Shape({1, -1, 8}), 4, most, least));
  EXPECT_THROW(GetSoftMaxMinTmpSize(ge::Shape({4, 0}), 4, false), InputError);
  EXPECT_THROW(GetSumMaxMinTmpSize(64, 0, false, most, least), InputError);
}

TEST(ReduceXorSum, SumsTheExclusiveOrsAndSaturates) {
  on_every_isa([](Rig& rig) {
    const auto a = rig.tensor<int16_t>({12, -1, 5, 30000, 30000});
    const auto b = rig.tensor<int16_t>({10, 1, 5, 0, 0});
    const auto sum = rig.filled<int16_t>(2);
    ReduceXorSum(sum, a, b, 3);
    EXPECT_TRUE(holds<int16_t>(sum, {6 - 2 + 0, -7}));
    ReduceXorSum(sum, a, b, rig.unwritten<uint8_t>(256), 5);
    EXPECT_TRUE(holds<int16_t>(sum, {32767, -7}));
  });
}

// The expected values are PyTorch's, in double.
TEST(GammaFunctions, MatchPyTorchOnBothSidesOfZero) {
  on_every_isa([](Rig& rig) {
    const auto x = rig.tensor<float>({0.5F, 1.25F, 7, 300, -2.25F, 0, -3});
    const auto y = rig.unwritten<float>(8);
    const double logs[] = {0.572364943, -0.0982718364, 6.57925121, 1409.20207, 0.555501545};
    const double slopes[] = {-1.96351003, -0.227453533, 1.87278434, 5.70211488, 4.15858356};
    Lgamma(y, x, 7);
    for (int i = 0; i < 5; ++i) EXPECT_FLOAT_EQ(y.GetValue(i), logs[i]);
    EXPECT_TRUE(y.GetValue(5) == INFINITY && y.GetValue(6) == INFINITY);
    Digamma(y, x, rig.unwritten<uint8_t>(256), 7);
    for (int i = 0; i < 5; ++i) EXPECT_FLOAT_EQ(y.GetValue(i), slopes[i]);
    EXPECT_TRUE(y.GetValue(5) == -INFINITY && std::isnan(y.GetValue(6)));
  });
}

}  // namespace
}  // namespace hostcore::testing
