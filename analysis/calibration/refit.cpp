#include "calibration/refit.h"

#include <algorithm>
#include <cmath>

// Least squares on logarithms. A time is nearly a sum of terms that each have one constant, so the
// slopes are measured once a round, and only the errors are measured again after each step.
namespace hostcore::tools::calibration {
namespace {

using Column = std::vector<double>;

constexpr int kSteps = 4;
constexpr double kNudge = 0.15;
constexpr double kLikelyError = 0.06;  // of a point, as a logarithm

Column errors_of(std::span<const MeasuredCase> cases, const Calibration& calibration) {
  Column errors;
  for (const MeasuredCase& each : cases) {
    for (const MeasuredPoint& point : each.points) {
      if (!point.is_held_out)
        errors.push_back(std::log1p(estimate_of(each, point, calibration).error));
    }
  }
  return errors;
}

// Coordinate descent, with a ridge that holds each constant near its start.
void improve(Column& logs, Column errors, const std::vector<Column>& slopes, double likely_change) {
  constexpr int kSweeps = 200;
  // The slopes hold only near where they were measured.
  constexpr double kLongestStep = 0.6;
  const Column before = logs;
  const double ridge = std::pow(kLikelyError / likely_change, 2);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t k = 0; k < logs.size(); ++k) {
      double pull = ridge * logs[k];
      double stiffness = ridge;
      for (std::size_t i = 0; i < errors.size(); ++i) {
        const double weight = kLikelyError / std::max(std::abs(errors[i]), kLikelyError);
        pull += weight * slopes[k][i] * errors[i];
        stiffness += weight * slopes[k][i] * slopes[k][i];
      }
      const double change = std::clamp(logs[k] - pull / stiffness, before[k] - kLongestStep,
                                       before[k] + kLongestStep) -
                            logs[k];
      logs[k] += change;
      for (std::size_t i = 0; i < errors.size(); ++i) errors[i] += slopes[k][i] * change;
    }
  }
}

}  // namespace

std::size_t FitPlan::passes() const { return rounds * (starts.size() + kSteps); }

FitPlan plan_for_launches() {
  FitPlan plan;
  for (const char* name :
       {"launch_ns", "block_start_ns", "dispatch_ns", "call_fetch_ns", "first_touch_ns", "cycle_ns",
        "queue_call_cycles", "ub_load_cycles", "load_cycles", "store_cycles", "load_gap_cycles",
        "ragged_row_ns", "line_turn_ns", "miss_price", "l2_load_price", "gm_efficiency",
        "cube_launch_ns", "cube_cold_price", "matmul_connect_ns"}) {
    plan.starts[name] = 1;
  }
  return plan;
}

Calibration refit(std::span<const MeasuredCase> cases, const FitPlan& plan,
                  const std::function<void()>& advance) {
  const auto calibration_at = [&](const Column& logs) {
    Calibration calibration{.factors = plan.starts};
    auto log = logs.begin();
    for (auto& [name, factor] : calibration.factors) {
      factor = std::round(1000 * factor * std::exp(*log++)) / 1000;
    }
    std::erase_if(calibration.factors, [](const auto& factor) { return factor.second == 1; });
    return calibration;
  };
  const auto errors_at = [&](const Column& logs) {
    Column errors = errors_of(cases, calibration_at(logs));
    if (advance) advance();
    return errors;
  };
  Column logs(plan.starts.size());
  for (int round = 0; round < plan.rounds; ++round) {
    Column errors = errors_at(logs);
    std::vector<Column> slopes;
    for (std::size_t k = 0; k < logs.size(); ++k) {
      Column nudged = logs;
      nudged[k] += kNudge;
      Column& slope = slopes.emplace_back(errors_at(nudged));
      for (std::size_t i = 0; i < slope.size(); ++i) slope[i] = (slope[i] - errors[i]) / kNudge;
    }
    for (int step = 0; step < kSteps; ++step) {
      if (step != 0) errors = errors_at(logs);
      improve(logs, errors, slopes, plan.likely_change);
    }
  }
  return calibration_at(logs);
}

}  // namespace hostcore::tools::calibration
