#include "calibration/refit.h"

#include <algorithm>
#include <cmath>

// Least squares on logarithms. A time is nearly a sum of terms that each have one constant, so the
// slopes are measured once, and only the errors are measured again after each step.
namespace hostcore::tools::calibration {
namespace {

using Column = std::vector<double>;

constexpr int kSteps = 4;
constexpr double kNudge = 0.15;
// A point's error and a constant's change, as logarithms, that are equally surprising.
constexpr double kLikelyError = 0.06;
constexpr double kLikelyChange = 0.3;

Column errors_of(std::span<const Case> cases, const Calibration& calibration) {
  Column errors;
  for (const Case& each : cases) {
    for (const Point& point : each.points) {
      if (!point.is_held_out)
        errors.push_back(std::log1p(estimate_of(each, point, calibration).error));
    }
  }
  return errors;
}

// Coordinate descent, with a ridge that holds each factor near 1.
void improve(Column& logs, Column errors, const std::vector<Column>& slopes) {
  constexpr int kSweeps = 200;
  const double ridge = std::pow(kLikelyError / kLikelyChange, 2);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t k = 0; k < logs.size(); ++k) {
      double pull = ridge * logs[k];
      double stiffness = ridge;
      for (std::size_t i = 0; i < errors.size(); ++i) {
        const double weight = kLikelyError / std::max(std::abs(errors[i]), kLikelyError);
        pull += weight * slopes[k][i] * errors[i];
        stiffness += weight * slopes[k][i] * slopes[k][i];
      }
      const double change = std::clamp(logs[k] - pull / stiffness, -3.0, 3.0) - logs[k];
      logs[k] += change;
      for (std::size_t i = 0; i < errors.size(); ++i) errors[i] += slopes[k][i] * change;
    }
  }
}

}  // namespace

std::size_t refit_passes() { return timing_constants().size() + kSteps; }

Calibration refit(std::span<const Case> cases, const std::function<void()>& advance) {
  const auto pass = [&](const Calibration& calibration) {
    Column errors = errors_of(cases, calibration);
    if (advance) advance();
    return errors;
  };
  const std::vector<std::string> names = timing_constants();
  Column errors = pass({});
  std::vector<Column> slopes;
  for (const std::string& name : names) {
    Column& slope = slopes.emplace_back(pass({.factors = {{name, std::exp(kNudge)}}}));
    for (std::size_t i = 0; i < slope.size(); ++i) slope[i] = (slope[i] - errors[i]) / kNudge;
  }
  Column logs(names.size());
  Calibration fitted;
  for (int step = 0; step < kSteps; ++step) {
    if (step != 0) errors = pass(fitted);
    improve(logs, errors, slopes);
    for (std::size_t k = 0; k < names.size(); ++k) {
      fitted.factors[names[k]] = std::round(1000 * std::exp(logs[k])) / 1000;
    }
  }
  std::erase_if(fitted.factors, [](const auto& factor) { return factor.second == 1; });
  return fitted;
}

}  // namespace hostcore::tools::calibration
