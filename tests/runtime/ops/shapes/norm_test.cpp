#include "runtime/ops/shapes/near.h"
#include "tiling/tiling_api.h"

// The norms beyond RmsNorm and LayerNorm, and LayerNorm's gradients.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kRows = 12, kColumns = 27, kPitch = 32;
constexpr double kEpsilon = 0.5;

struct Moments {
  explicit Moments(const std::vector<double>& values) {
    for (const double value : values) mean += value / values.size();
    for (const double value : values) variance += (value - mean) * (value - mean) / values.size();
  }
  double normalized(double value) const { return (value - mean) / std::sqrt(variance + kEpsilon); }

  double mean = 0;
  double variance = 0;
};

// The tensors of any of the three, and a check in which `set` says which statistics an element of
// the matrix belongs to, and `weight` which gamma and beta it takes.
template <class T>
struct NormCase {
  explicit NormCase(Rig& rig)
      : x(rig.numbers<T>(kRows * kPitch)),
        gamma(rig.numbers<T>(kPitch)),
        beta(rig.numbers<T>(kPitch)),
        y(rig.unwritten<T>(x.size())),
        mean(rig.unwritten<T>(kPitch)),
        variance(rig.unwritten<T>(kPitch)) {}

  template <class Value, class Set, class Weight>
  void expect(uint32_t columns, Value value, Set set, Weight weight) const {
    std::map<uint32_t, std::vector<double>> sets;
    for (uint32_t at = 0; at < x.size(); ++at) {
      if (at % kPitch < columns) sets[set(at)].push_back(value(at));
    }
    for (uint32_t at = 0; at < x.size(); ++at) {
      if (at % kPitch >= columns) continue;
      const Moments moments(sets[set(at)]);
      expect_close(mean, set(at), moments.mean, 1);
      expect_close(variance, set(at), moments.variance);
      expect_close(y, at, moments.normalized(value(at)) * gamma[weight(at)] + beta[weight(at)], 5);
    }
  }

  std::vector<T> x, gamma, beta;
  Tensor<T> y, mean, variance;
};

template <class T>
void check_forward(Rig& rig) {
  const NormCase<T> c(rig);
  const auto x = rig.tensor(c.x), gamma = rig.tensor(c.gamma), beta = rig.tensor(c.beta);
  const auto plain = [&](uint32_t at) { return double(c.x[at]); };
  const auto row = [](uint32_t at) { return at / kPitch; };
  const auto column = [](uint32_t at) { return at % kPitch; };
  const ge::Shape stored({kRows, 2, kPitch / 2});
  uint32_t most = 0, least = 0;

  GroupNormTiling groups;
  GetGroupNormMaxMinTmpSize(ge::Shape({2, 6, 3, 9}), sizeof(T), false, 2, most, least);
  GetGroupNormNDTilingInfo(ge::Shape({2, 6, 3, 9}), least, sizeof(T), false, 2, groups);
  GroupNorm(c.y, c.mean, c.variance, x, gamma, beta, rig.unwritten<uint8_t>(least), kEpsilon,
            groups);
  c.expect(
      kColumns, plain, [](uint32_t at) { return at / kPitch / 3; },
      [](uint32_t at) { return at / kPitch % 6; });

  BatchNormTiling batch;
  ASSERT_TRUE(GetBatchNormMaxMinTmpSize(stored, stored, sizeof(T), false, most, least));
  ASSERT_TRUE(GetBatchNormNDTilingInfo(stored, stored, least, sizeof(T), false, batch));
  BatchNorm(c.y, c.mean, c.variance, x, gamma, beta, rig.unwritten<uint8_t>(least), kEpsilon,
            batch);
  c.expect(kPitch, plain, column, row);

  DeepNormTiling deep;
  const std::vector<T> added = rig.numbers<T>(c.x.size());
  ASSERT_TRUE(GetDeepNormTilingInfo(ge::Shape({3, 4, kPitch}), ge::Shape({3, 4, kColumns}), 0,
                                    sizeof(T), false, false, deep));
  DeepNorm(c.y, c.mean, c.variance, x, rig.tensor(added), beta, gamma, 0.25, kEpsilon, deep);
  c.expect(
      kColumns, [&](uint32_t at) { return 0.25 * c.x[at] + added[at]; }, row, column);
}

TEST(Norms, OverGroupsTheBatchAndAResidualMatchDoubleMaths) {
  on_every_isa(check_forward<float>);
  on_every_isa(check_forward<half>);
}

template <class T>
void check_with_rstd(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(kRows * kPitch);
  const std::vector<float> gamma = rig.numbers<float>(kPitch), beta = rig.numbers<float>(kPitch);
  const auto y = rig.unwritten<T>(x.size()), bare = rig.unwritten<T>(x.size());
  const auto mean = rig.unwritten<float>(kRows), rstd = rig.unwritten<float>(kRows);
  const ge::Shape shape({kRows, kColumns});
  uint32_t most = 0, least = 0;
  LayerNormSeparateTiling tiling;
  GetLayerNormMaxMinTmpSize(shape, sizeof(T), false, true, false, most, least);
  GetLayerNormNDTilingInfo(shape, least, sizeof(T), false, true, tiling);
  LayerNorm<float, T, false, LNCFG_NORM>(y, mean, rstd, rig.tensor(x), rig.tensor(gamma),
                                         rig.tensor(beta), kEpsilon, rig.unwritten<uint8_t>(least),
                                         LayerNormPara{kRows, kColumns, kPitch}, tiling);
  std::vector<float> variances;
  for (uint32_t i = 0; i < kRows; ++i) {
    const Moments moments({&x[i * kPitch], &x[i * kPitch + kColumns]});
    variances.push_back(static_cast<float>(moments.variance));
    expect_close(mean, i, moments.mean, 1);
    expect_close(rstd, i, 1 / std::sqrt(moments.variance + kEpsilon));
    for (uint32_t j = 0; j < kColumns; ++j)
      expect_close(y, i * kPitch + j, moments.normalized(x[i * kPitch + j]) * gamma[j] + beta[j],
                   5);
  }
  GetNormalizeMaxMinTmpSize(shape, 4, sizeof(T), false, true, false, most, least);
  Normalize<float, T, false, NLCFG_NOOPT>(bare, rstd, mean, rig.tensor(variances), rig.tensor(x),
                                          {}, {}, rig.unwritten<uint8_t>(least), kEpsilon,
                                          NormalizePara{kRows, kColumns, kPitch});
  for (uint32_t i = 0; i < kRows; ++i) {
    const Moments moments({&x[i * kPitch], &x[i * kPitch + kColumns]});
    expect_close(bare, i * kPitch + 3, moments.normalized(x[i * kPitch + 3]), 1);
  }
}

TEST(Norms, ThatGiveRstdMatchDoubleMaths) {
  static_assert(NLCFG_NOBETA.isNoBeta && NLCFG_NOGAMMA.isNoGamma && !NLCFG_NORM.isNoBeta);
  static_assert(NormalizeConfig{ReducePattern::AR, 4, true}.isNoBeta ==
                    GetNormalizeConfig(true, false).isNoBeta &&
                LayerNormConfig{false, true}.isNoGamma);
  on_every_isa(check_with_rstd<float>);
  on_every_isa(check_with_rstd<half>);
}

TEST(LayerNormGrad, MatchesFiniteDifferencesOfTheForwardCall) {
  on_every_isa([](Rig& rig) {
    const NormCase<float> c(rig);
    const std::vector<float> dy = rig.numbers<float>(c.x.size());
    const ge::Shape shape({3, 4, kPitch, kColumns});
    LayerNormTiling forward;
    LayerNormGradTiling backward;
    LayerNormGradBetaTiling weights;
    GetLayerNormNDTilingInfo(shape, 0, 4, false, forward);
    GetLayerNormGradNDTilingInfo(shape, 0, 4, false, backward);
    GetLayerNormGradBetaNDTilingInfo(shape, 0, 4, false, weights);
    const auto x = rig.tensor(c.x), gamma = rig.tensor(c.gamma),
               dx = rig.unwritten<float>(c.x.size());
    const auto by_gamma = rig.unwritten<float>(kPitch), by_beta = rig.unwritten<float>(kPitch);
    LayerNorm(c.y, c.mean, c.variance, x, gamma, rig.tensor(c.beta), kEpsilon, forward);
    LayerNormGrad(dx, c.y, rig.tensor(dy), x, c.variance, c.mean, gamma, kEpsilon, backward,
                  LayerNormGradShapeInfo());
    LayerNormGradBeta(by_gamma, by_beta, c.y, rig.tensor(dy), weights);
    for (uint32_t j = 0; j < kColumns; ++j) {
      double gamma_sum = 0, beta_sum = 0;
      for (uint32_t start = 0; start < c.x.size(); start += kPitch) {
        const auto loss = [&](double step) {
          std::vector<double> row(&c.x[start], &c.x[start + kColumns]);
          row[j] += step;
          const Moments moments(row);
          double sum = 0;
          for (uint32_t k = 0; k < kColumns; ++k)
            sum += moments.normalized(row[k]) * c.gamma[k] * dy[start + k];
          return sum;
        };
        expect_close(dx, start + j, (loss(1e-5) - loss(-1e-5)) / 2e-5, 5);
        gamma_sum += dy[start + j] *
                     Moments({&c.x[start], &c.x[start + kColumns]}).normalized(c.x[start + j]);
        beta_sum += dy[start + j];
      }
      expect_close(by_gamma, j, gamma_sum, 5);
      expect_close(by_beta, j, beta_sum, 5);
    }
  });
}

constexpr WelfordUpdateConfig kInPlace{true};

TEST(Welford, GivesTheMomentsOfAllItHasSeenWithOrWithoutAShortLastRow) {
  on_every_isa([](Rig& rig) {
    const std::vector<half> x = rig.numbers<half>(5 * kPitch + 8);
    const auto src = rig.tensor(x);
    const auto means = rig.filled<float>(kPitch, 0), squares = rig.filled<float>(kPitch, 0);
    const auto mean = rig.unwritten<float>(8), variance = rig.unwritten<float>(8);
    for (uint32_t i = 0; i < 5; ++i) {
      WelfordUpdate<half, float, false, WFUPDATE_DEFAULT_CFG>(
          means, squares, means, squares, src[i * kPitch],
          WelfordUpdateParam{1, kPitch, kPitch, 1.0F / (i + 1)});
    }
    WelfordFinalize(
        mean, variance, means, squares,
        WelfordFinalizePara{5, kPitch, 5, kPitch, 0, 0, 1.0F / kPitch, 1.0F / (5 * kPitch)});
    const Moments whole_rows({x.begin(), x.end() - 8});
    expect_close(mean, 0, whole_rows.mean, 1);
    expect_close(variance, 0, whole_rows.variance);

    WelfordUpdate<half, float, false, kInPlace>(means, squares, means, squares, src[5 * kPitch],
                                                {1, kPitch, 8, 1.0F / 6});
    std::vector<int32_t> counts(8, 6);
    counts.resize(kPitch, 5);
    WelfordFinalize(mean, variance, means, squares, rig.tensor(counts),
                    {6, kPitch, 6, 8, 5, kPitch - 8, 1.0F / kPitch, 1.0F / x.size()});
    const Moments all({x.begin(), x.end()});
    expect_close(mean, 0, all.mean, 1);
    expect_close(variance, 0, all.variance);
  });
}

template <int kDivisor>
void finalize_eight(Rig& rig) {
  WelfordFinalize(rig.filled<float>(8), rig.filled<float>(8), rig.filled<float>(8),
                  rig.filled<float>(8), WelfordFinalizePara{1, 8, 1, 8, 0, 0, 1.0F / kDivisor, 1});
}

TEST(Welford, NotesAReciprocalThatIsNotThatOfTheLength) {
  EXPECT_TRUE(on_rig(finalize_eight<8>).findings.empty());
  const LaunchResult result = on_rig(finalize_eight<4>);
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].id, FaultId::Unconfirmed);
}

template <bool kReuses>
void read_source_after_layer_norm(Rig& rig) {
  const NormCase<float> c(rig);
  const auto x = rig.tensor(c.x);
  LayerNorm<float, kReuses>(c.y, c.mean, c.variance, x, rig.tensor(c.gamma), rig.tensor(c.beta),
                            kEpsilon, {1, 1, kPitch, kPitch});
  EXPECT_EQ(x.GetValue(0), c.x[0]);
}

TEST(NormRules, ASourceThatWasGivenUpAndOverlongRowsAreReported) {
  on_every_isa(read_source_after_layer_norm<false>);
  EXPECT_TRUE(complains(read_source_after_layer_norm<true>, Severity::Error, "undefined-data"));
  EXPECT_TRUE(complains(
      [](Rig& b) {
        const auto x = b.filled<half>(2048);
        DeepNorm(x, b.filled<half>(1), b.filled<half>(1), x, x, b.filled<half>(2048),
                 b.filled<half>(2048), 1, 1, {1, 1, 2048, 2048});
      },
      Severity::Error, "H is 2048"));
  GroupNormTiling tiling;
  EXPECT_THROW(GetGroupNormNDTilingInfo(ge::Shape({2, 6, 3, 9}), 0, 4, false, 4, tiling),
               InputError);
}

}  // namespace
}  // namespace hostcore::testing
