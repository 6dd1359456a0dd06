#include <algorithm>
#include <cmath>

#include "calibration/kernels.h"
#include "calibration/refit.h"
#include "support/kernel_test.h"
#include "text/output_file.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

using testing::GmArray;
using Status = Evaluation::Status;

// Add, but for its "bug" field: 1 spoils the last element, and 2 faults.
class BuggyAdd : public Operator {
 public:
  std::string name() const override { return "<b>add"; }
  Signature signature() const override { return add_->signature(); }
  Plan plan(const Problem& problem, const Choice& choice) const override {
    Plan plan = add_->plan(problem, {choice.common});
    plan.tiling_key = choice.fields.contains("bug") ? choice.fields.at("bug") : 0;
    return plan;
  }
  LaunchResult run(const Plan& plan, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs, const RunOptions& options) const override {
    if (plan.tiling_key == 2)
      return {.findings = {{FaultId::GmBounds, Severity::Error, "=overrun"}}};
    LaunchResult result = add_->run(plan, inputs, outputs, options);
    if (plan.tiling_key == 1) outputs[0].data[outputs[0].spec.bytes() - 1] ^= 0x80;
    return result;
  }

 private:
  std::unique_ptr<Operator> add_ = make_add_operator();
};

Problem two_of(std::int64_t length) {
  const TensorSpec spec{DType::Float32, {length}};
  return {{spec, spec}};
}

TEST(Tune, OnlyVerifiedCandidatesAreRanked) {
  const BuggyAdd op;
  const Problem problem = two_of(1000);
  const auto candidates =
      list_candidates(op, problem, {}, {{"set:bug", {"1", "2", "0"}}, {"tile", {"8", "99992"}}});
  const SearchResult result = search(Evaluator(op, problem, {}), candidates);
  EXPECT_EQ(tally_of(result),
            "7 candidates: 2 verified, 1 with wrong output, 1 faulted, 3 did not fit");
  EXPECT_TRUE(result.ranked[2].reason.starts_with("output 1: element 999 is"));
  EXPECT_EQ(result.ranked[2].place, 0U);
  EXPECT_EQ(to_html(result).find("<b>"), std::string::npos);
}

TEST(Tune, AnInterruptKeepsWhatWasFound) {
  const auto op = make_add_operator();
  const Problem problem = two_of(1000);
  int asked = 0;
  const SearchResult result = search(Evaluator(*op, problem, {}), list_candidates(*op, problem, {}),
                                     {.is_interrupted = [&] { return ++asked > 3; }});
  EXPECT_EQ(result.stopped, "interrupted");
  EXPECT_TRUE(result.winner);
  EXPECT_EQ(result.ranked[2].status, Status::Verified);
  EXPECT_EQ(result.ranked[3].status, Status::NotRun);
}

TEST(Tune, TiesAreJudgedAgainstTheirLeaderAndDoNotChain) {
  std::vector<Evaluation> all;
  for (const double us : {108.0, 100.0, 200.0, 104.0}) {
    all.push_back(
        {.status = Status::Verified, .npu_estimate_us = us, .cpu_us = {us - 9, us, us + 9}});
  }
  const auto places = [&](Target target) {
    std::string text;
    for (const Evaluation& each : rank(all, target)) {
      text += std::to_string(each.place) + (each.is_tied ? "= " : " ");
    }
    return text;
  };
  EXPECT_EQ(places(Target::Npu), "1= 1= 3 4 ");
  EXPECT_EQ(places(Target::Cpu), "1= 1= 1= 4 ");
}

TEST(Tune, TheLibraryLoadsASavedWinner) {
  const std::string path = ::testing::TempDir() + "hostcore_tuning.json";
  const Tuning saved{"add",
                     "npu",
                     {},
                     {&find_chip("910B4"), 5, 8192, 64, 1, Tail::StepBack, 0},
                     {{"a.b", -3}},
                     {{"N", "\"x\""}},
                     7};
  write_file(path, to_json(saved));
  const Tuning loaded = load_tuning(path);
  std::remove(path.c_str());
  EXPECT_EQ(loaded.choice, saved.choice);
  EXPECT_EQ(loaded.fields, saved.fields);
  EXPECT_EQ(loaded.macros, saved.macros);
  EXPECT_EQ(loaded.tiling_key, saved.tiling_key);
}

TEST(Calibration, RankCorrelationMatchesTextbookValues) {
  const std::vector<double> rising = {1, 2, 3, 4};
  EXPECT_DOUBLE_EQ(calibration::rank_correlation(rising, std::vector<double>{9, 7, 5, 0}), -1);
  EXPECT_DOUBLE_EQ(calibration::rank_correlation(rising, std::vector<double>{1, 30, 20, 40}), 0.8);
  EXPECT_DOUBLE_EQ(calibration::rank_correlation(rising, std::vector<double>{1, 2, 2, 4}),
                   std::sqrt(0.9));
}

TEST(Calibration, TheModelMeetsItsTargetsOnThePointsHeldOut) {
  std::vector<double> errors;
  for (const calibration::MeasuredCase& published : calibration::published_cases()) {
    const calibration::Score score = calibration::score_of(published);
    EXPECT_LE(score.pick_loss, 0.05) << published.name;
    for (std::size_t i = 0; i < published.points.size(); ++i) {
      if (published.points[i].is_held_out) errors.push_back(std::abs(score.estimates[i].error));
    }
  }
  EXPECT_LE(spread_of(errors).median, 0.1);
  EXPECT_LE(std::ranges::max(errors), 0.4);
}

TEST(Calibration, ARefitFindsTheConstantThatDiffersAndIgnoresAWildPoint) {
  // An imagined chip that takes 0.5 us to launch, and 88 ns for each block.
  calibration::MeasuredCase imagined{.chip = "Ascend910B1"};
  for (const std::uint32_t blocks : {8, 12, 16, 24, 32, 40, 48}) {
    const auto run = [=](const RunOptions& options) {
      return testing::run_kernel([] {}, options, blocks);
    };
    imagined.points.push_back({"", blocks == 24 ? 30 : 0.5 + 0.088 * blocks, run});
  }
  imagined.points.back().is_held_out = true;
  const Calibration fitted = calibration::refit({&imagined, 1});
  EXPECT_NEAR(fitted.factors.at("dispatch_ns"), 2, 0.2);
  EXPECT_FALSE(fitted.factors.contains("miss_price"));
  EXPECT_NEAR(calibration::estimate_of(imagined, imagined.points.back(), fitted).error, 0, 0.05);
}

TEST(Calibration, TheKernelsComputeWhatTheyClaim) {
  using namespace calibration;
  constexpr std::uint32_t kRows = 8;
  constexpr std::uint32_t kColumns = 512;
  const GmArray<float> x(kRows * kColumns), y(kColumns);
  const GmArray<half> a(x.size()), b(x.size()), c(x.size());
  std::vector<float> row_sums(kRows), column_sums(kColumns);
  for (std::uint32_t i = 0; i < x.size(); ++i) {
    a[i] = x[i] = static_cast<float>(i * 7 % 23);
    b[i] = static_cast<float>(i % 5);
    row_sums[i / kColumns] += x[i];
    column_sums[i % kColumns] += x[i];
  }
  const auto run = [](std::uint32_t blocks, const std::function<void()>& kernel) {
    EXPECT_TRUE(testing::succeeded(testing::run_kernel(kernel, {}, blocks)));
  };
  run(5, [&] { fold_columns(x.address(), y.address(), {kRows, kColumns, 4, 103}, RowFold::Sum); });
  EXPECT_EQ(y.values(), column_sums);
  for (const bool each : {false, true}) {
    run(2, [&] {
      fold_rows(x.address(), y.address(), {kRows, kColumns, 3, 256}, RowFold::Sum, each);
    });
    EXPECT_EQ(std::vector(y.data(), y.data() + kRows), row_sums);
  }
  run(2, [&] { add_halves(a.address(), b.address(), c.address(), kRows * kColumns, 512); });
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_EQ(float(c[i]), x[i] + float(b[i]));
  run(3, [&] {
    subtract_column(a.address(), b.address(), c.address(), {kRows, kColumns, 2, 128});
  });
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_EQ(float(c[i]), x[i] - float(b[i / kColumns]));
}

}  // namespace
}  // namespace hostcore::tools
