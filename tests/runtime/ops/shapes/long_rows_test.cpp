#include "runtime/ops/shapes/near.h"

// The library's calls on rows that are long enough to run in registers, and many enough to take
// several batches.
namespace hostcore::testing {
namespace {

using namespace AscendC;

struct Shape {
  uint32_t rows, columns, pitch;
};
constexpr Shape kShapes[] = {{35, 64, 64}, {33, 128, 144}, {22, 200, 208}, {2, 4200, 4208}};
constexpr double kEpsilon = 0.5;

// Every result so far, which must not depend on how the rows were run.
std::vector<float> results;

template <class T>
void check_rows(Rig& rig) {
  for (const auto [rows, columns, pitch] : kShapes) {
    rig.reset();
    std::vector<T> x = rig.numbers<T>(rows * pitch);
    for (T& value : x) value = value * T(0.25);
    const std::vector<T> gamma = rig.numbers<T>(pitch), beta = rig.numbers<T>(pitch);
    const Tensor<T> soft = rig.tensor(x), rms = rig.filled<T>(x.size()), layer = rig.tensor(x);
    const Tensor<T> means = rig.filled<T>(64), variances = rig.filled<T>(64);
    const Tensor<T> scale = rig.tensor(gamma), shift = rig.tensor(beta);
    RmsNorm(rms, soft, scale, T(kEpsilon), {1, rows, pitch, columns});
    SoftMax(soft, soft, SoftMaxTiling{}, {rows, pitch, rows, columns});
    LayerNorm(layer, means, variances, layer, scale, shift, T(kEpsilon), {1, rows, pitch, columns});

    for (uint32_t row = 0, start = 0; row < rows; ++row, start += pitch) {
      double powers = 0, mean = 0, squares = 0;
      for (const double value : std::span(x).subspan(start, columns)) {
        powers += std::exp(value);
        mean += value / columns;
        squares += value * value / columns;
      }
      const double deviation = std::sqrt(squares - mean * mean + kEpsilon);
      expect_close(means, row, mean, 1);
      for (uint32_t i = 0, at = start; i < columns; ++i, ++at) {
        const double value = x[at], weight = gamma[i];
        expect_close(soft, at, std::exp(value) / powers, 1e-4);
        expect_close(rms, at, value / std::sqrt(squares + kEpsilon) * weight);
        expect_close(layer, at, (value - mean) / deviation * weight + double{beta[i]}, 5);
        for (const Tensor<T>& y : {soft, rms, layer}) results.push_back(y.GetValue(at));
      }
      for (uint32_t at = start + columns; at < start + pitch; ++at)
        EXPECT_EQ(float{rms.GetValue(at)}, -7);
    }
  }
}

TEST(LongRows, MatchDoubleMathsWithTheSameBitsInRegistersAndStepByStep) {
  for (const auto body : {check_rows<float>, check_rows<half>}) {
    // Saturation mode runs each step by its own loop, and changes nothing that is finite.
    ASSERT_TRUE(succeeded(on_rig(body, {.saturate = true})));
    const std::vector<float> step_by_step = std::exchange(results, {});
    for (const Isa isa : available_isas()) {
      ASSERT_TRUE(succeeded(on_rig(body, {.isa = isa})));
      EXPECT_TRUE(std::exchange(results, {}) == step_by_step) << name_of(isa);
    }
  }
}

TEST(LongRows, AreReadBeforeAResultThatOverlapsThemInPartIsWritten) {
  const auto body = [](Rig& rig) {
    for (const auto& [to, from] : {std::pair(8, 0), std::pair(0, 8)}) {
      const std::vector<float> values = rig.numbers<float>(4 * 200 + 8);
      const Tensor<float> both = rig.tensor(values), x = rig.tensor(values);
      const Tensor<float> apart = rig.filled<float>(4 * 200);
      RmsNorm(apart, x[from], x, 0.5F, {1, 4, 200, 200});
      RmsNorm(both[to], both[from], x, 0.5F, {1, 4, 200, 200});
      for (uint32_t i = 0; i < 4 * 200; ++i) ASSERT_EQ(both.GetValue(to + i), apart.GetValue(i));
    }
  };
  for (const Isa isa : available_isas()) EXPECT_TRUE(succeeded(on_rig(body, {.isa = isa})));
}

TEST(LongRows, OfNegativeZerosKeepTheirSignOnlyIfTheyFillTheTree) {
  on_every_isa([](Rig& rig) {
    const Tensor<float> zeros = rig.tensor(std::vector<float>(4096, -0.0F));
    const Tensor<float> sum = rig.unwritten<float>(8);
    for (const uint32_t count : {32, 64, 128, 512, 4032, 4096}) {
      Sum(sum, zeros, {1, count, count});
      EXPECT_EQ(std::signbit(sum.GetValue(0)), count == 64 || count == 4096) << count;
    }
  });
}

}  // namespace
}  // namespace hostcore::testing
