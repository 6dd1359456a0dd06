#include "runtime/ops/shapes/near.h"
#include "tiling/tiling_api.h"

// The softmax family beyond SoftMax itself.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kRows = 16, kColumns = 40, kPitch = 48;
constexpr SoftMaxShapeInfo kShape{kRows, kPitch, kRows, kColumns};

TEST(SoftmaxFlashV2, GivesTheWorkedExampleInPlace) {
  on_every_isa([](Rig& rig) {
    constexpr SoftMaxShapeInfo kPair{1, 8, 1, 2};
    constexpr SoftMaxTiling kTiling = SoftMaxFlashV2TilingFunc(kPair, 4, 4, 256, true, false);
    const auto first = rig.tensor<float>({1, 2}), second = rig.tensor<float>({3, 0});
    const auto sum = rig.unwritten<float>(8), max = rig.unwritten<float>(8),
               factor = rig.unwritten<float>(8);
    SoftmaxFlashV2<float, false, true>(first, sum, max, first, factor, sum, max, kTiling, kPair);
    EXPECT_NEAR(first.GetValue(0), 0.3679, 1e-4);
    EXPECT_NEAR(sum.GetValue(7), 1.3679, 1e-4);
    SoftmaxFlashV2<float, true, true>(second, sum, max, second, factor, sum, max,
                                      rig.unwritten<uint8_t>(32), kTiling, kPair);
    EXPECT_NEAR(second.GetValue(1), 0.0498, 1e-4);
    EXPECT_NEAR(factor.GetValue(7), 0.3679, 1e-4);
    EXPECT_NEAR(sum.GetValue(7), 1.5530, 1e-4);
    EXPECT_EQ(max.GetValue(7), 3);
  });
}

constexpr SoftmaxConfig kSingle{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

// Two pieces of each row, corrected and divided as a kernel would, give the whole row's softmax.
template <class T, bool kIsFirstVersion, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG>
void check_pieces(Rig& rig) {
  const bool single = kConfig.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  const std::vector<T> x[] = {rig.numbers<T>(kRows * kPitch), rig.numbers<T>(kRows * kPitch)};
  const Tensor<T> y[] = {rig.tensor(x[0]), rig.tensor(x[1])};
  const auto sum = rig.unwritten<float>(kRows * 8), max = rig.unwritten<float>(kRows * 8);
  const auto packed = rig.unwritten<float>(kRows);
  const auto factor = rig.unwritten<T>(kRows * 32 / sizeof(T));
  const ge::Shape shape({kRows, kPitch});
  SoftMaxTiling tiling;
  if constexpr (kIsFirstVersion) {
    SoftMaxFlashTilingFunc(shape, sizeof(T),
                           GetSoftMaxFlashMinTmpSize(shape, sizeof(T), true, false), tiling, true);
    for (const int i : {0, 1})
      SoftmaxFlash(y[i], sum, max, y[i], factor, sum, max, tiling, i == 1, kShape);
  } else {
    const auto scratch =
        rig.unwritten<uint8_t>(GetSoftMaxFlashV2MinTmpSize(shape, sizeof(T), 4, true));
    SoftMaxFlashV2TilingFunc(shape, sizeof(T), 4, scratch.GetSize(), tiling, true, false, single);
    SoftmaxFlashV2<T, false, false, false, false, kConfig>(y[0], sum, max, y[0], factor, sum, max,
                                                           scratch, tiling, kShape);
    SoftmaxFlashV2<T, true, false, false, false, kConfig>(y[1], packed, sum, max, y[1], factor, sum,
                                                          max, scratch, tiling, kShape);
  }
  for (uint32_t i = 0; i < kRows; ++i) {
    double total = 0;
    for (uint32_t j = 0; j < 2 * kColumns; ++j)
      total += std::exp(double(x[j % 2][i * kPitch + j / 2]));
    const double divisor = kIsFirstVersion ? 1 : sum.GetValue(single ? i : i * 8);
    const double correction = factor.GetValue(single ? i : i * 32 / sizeof(T));
    for (uint32_t at = i * kPitch; at < i * kPitch + kColumns; ++at) {
      const double tolerance = sizeof(T) == 2 ? 2e-3 : 1e-5;
      EXPECT_NEAR(y[0].GetValue(at) * correction / divisor, std::exp(double(x[0][at])) / total,
                  tolerance);
      EXPECT_NEAR(y[1].GetValue(at) / divisor, std::exp(double(x[1][at])) / total, tolerance);
    }
    if (!kIsFirstVersion) {
      EXPECT_EQ(packed.GetValue(i), max.GetValue(single ? i : i * 8));
    }
  }
}

TEST(SoftmaxFlash, PiecesOfARowAddUpToItsSoftmax) {
  on_every_isa(check_pieces<float, false>);
  on_every_isa(check_pieces<half, false>);
  on_every_isa(check_pieces<float, false, kSingle>);
  on_every_isa(check_pieces<float, true>);
  on_every_isa(check_pieces<half, true>);
}

TEST(SoftMax, InNzReducesEachLogicalRowAndLogSoftMaxIsToBaseTen) {
  on_every_isa([](Rig& rig) {
    const std::vector<float> x = rig.numbers<float>(kRows * kPitch);
    const auto nz = [](uint32_t i, uint32_t j) { return (j / 16 * kRows + i) * 16 + j % 16; };
    const auto y = rig.unwritten<float>(x.size()), logs = rig.unwritten<float>(x.size());
    const auto sum = rig.unwritten<float>(kRows * 8), max = rig.unwritten<float>(kRows * 8);
    SoftMax<float, false, false, true>(y, rig.tensor(x), {}, kShape);
    LogSoftMaxTiling tiling;
    const ge::Shape shape({kRows, kPitch});
    LogSoftMaxTilingFunc(shape, 4, GetLogSoftMaxMaxTmpSize(shape, 4, false), tiling);
    LogSoftMax<float, false, true>(logs, sum, max, rig.tensor(x), rig.unwritten<uint8_t>(256),
                                   tiling, kShape);
    for (uint32_t i = 0; i < kRows; ++i) {
      double total = 0;
      for (uint32_t j = 0; j < kColumns; ++j) total += std::exp(double(x[nz(i, j)]));
      for (uint32_t j = 0; j < kColumns; ++j) {
        const double expected = std::exp(double(x[nz(i, j)])) / total;
        expect_close(y, nz(i, j), expected);
        expect_close(logs, nz(i, j), std::log10(expected));
      }
    }
  });
}

template <class T>
void check_gradient(Rig& rig) {
  const std::vector<T> g = rig.numbers<T>(kRows * kPitch), y = rig.numbers<T>(kRows * kPitch);
  constexpr uint32_t kBlock = 32 / sizeof(T);
  const auto dx = rig.tensor(g), front = rig.unwritten<T>(kRows * kBlock),
             again = rig.unwritten<T>(kRows * kBlock);
  SoftMaxTiling tiling;
  SoftMaxGradTilingFunc(ge::Shape({kRows, kPitch}), sizeof(T), 1024, tiling);
  SoftmaxGradFront(front, dx, rig.tensor(y), tiling, kShape);
  SoftmaxGrad(again, dx, rig.tensor(y), tiling, true, kShape);
  SoftmaxGrad(dx, dx, rig.tensor(y), rig.unwritten<uint8_t>(256), tiling, false, kShape);
  for (uint32_t i = 0; i < kRows; ++i) {
    double sum = 0;
    for (uint32_t at = i * kPitch; at < i * kPitch + kColumns; ++at) sum += double(g[at]) * y[at];
    for (const Tensor<T>& sums : {front, again}) expect_close(sums, (i + 1) * kBlock - 1, sum, 10);
    for (uint32_t at = i * kPitch; at < i * kPitch + kColumns; ++at)
      expect_close(dx, at, (g[at] - sum) * y[at], 100);
  }
}

TEST(SoftmaxGrad, MatchesDoubleMathsWholeOrOnlyItsFront) {
  on_every_isa(check_gradient<float>);
  on_every_isa(check_gradient<half>);
}

TEST(SoftmaxRules, ShortScratchRaggedRowsAndFalseBasicBlocksAreReported) {
  EXPECT_TRUE(complains(
      [](Rig& b) {
        SoftMax(b.filled<float>(128), b.filled<float>(128), b.unwritten<uint8_t>(224),
                SoftMaxTiling(), {2, 64});
      },
      Severity::Error, "needs at least 256 bytes"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        SoftMax(b.filled<float>(24), b.filled<float>(24), SoftMaxTiling(), {2, 12});
      },
      Severity::Error, "srcK is 12"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        SoftMax<float, false, true>(b.filled<float>(128), b.filled<float>(128), SoftMaxTiling(),
                                    {2, 64});
      },
      Severity::Warning, "isBasicBlock"));
  SoftMaxTiling tiling;
  SoftMaxTilingFunc(ge::Shape({8, 64}), 2, 0, tiling);
  EXPECT_TRUE(IsBasicBlockInSoftMax(tiling));
  EXPECT_TRUE(faulted(on_rig(
                          [](Rig& b) {
                            SoftmaxGradFront(b.filled<half>(16), b.filled<half>(16),
                                             b.filled<half>(16), SoftMaxTiling(), {1, 16});
                          },
                          {.chip = &find_chip("910A")}),
                      FaultId::Unsupported, "SoftmaxGradFront"));
}

TEST(AdjustSoftMaxRes, FillsTheRowsWhoseMaximumIsTheMarker) {
  on_every_isa([](Rig& rig) {
    std::vector<float> x(3 * 8, 1), expected(3 * 8, 0.125F);
    std::fill_n(x.begin() + 8, 8, -0x1.fffffep127F);
    const auto y = rig.unwritten<float>(24), sum = rig.unwritten<float>(24),
               max = rig.unwritten<float>(24);
    SoftMax(y, sum, max, rig.tensor(x), SoftMaxTiling(), {3, 8, 3, 8});
    EXPECT_FALSE(AdjustSoftMaxRes(y, max, 0xFF800000, 0, {3, 8, 3, 8}));
    EXPECT_TRUE(holds(y, expected));
    EXPECT_TRUE(AdjustSoftMaxRes(y, max, 0xFF7FFFFF, 0, {3, 8, 3, 8}));
    std::fill_n(expected.begin() + 8, 8, 0);
    EXPECT_TRUE(holds(y, expected));
    EXPECT_TRUE((AdjustSoftMaxRes<float, half, false, 1>(y, rig.tensor<half>({0, 0, 1}), 0x3C00, 5,
                                                         {3, 8, 3, 8})));
    EXPECT_EQ(y.GetValue(15) + y.GetValue(16), 5);
  });
}

}  // namespace
}  // namespace hostcore::testing
