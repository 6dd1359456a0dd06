#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibration/score.h"
#include "cli/command.h"

namespace hostcore::tools {
namespace {

int calibrate(const Arguments& /*arguments*/) {
  fmt::print(
      "Published NPU times beside the model's estimates, in microseconds. The model was "
      "fitted to\nthese cases, so expect larger errors on others.\n\n{:<34}{:>10}{:>11}{:>8}\n",
      "  blocks x tile", "measured", "estimated", "error");
  std::vector<double> errors;
  double worst_loss = 0;
  double least_correlation = 1;
  for (const calibration::Case& published : calibration::published_cases()) {
    const calibration::Score score = calibration::score_of(published);
    fmt::print("{}: {}, on {}\n", published.name, published.problem, published.chip);
    for (std::size_t i = 0; i < published.points.size(); ++i) {
      fmt::print("  {:<32}{:>10.2f}{:>11.2f}{:>+7.1f}%{}\n", published.points[i].setup,
                 published.points[i].measured_us, score.estimated_us[i], 100 * score.errors[i],
                 score.rank_correlation && i == score.pick ? "  pick" : "");
      errors.push_back(100 * std::abs(score.errors[i]));
    }
    if (!score.rank_correlation) continue;
    fmt::print("  the pick is {:.1f}% behind the measured best; rank correlation {:.2f}\n",
               100 * score.pick_loss, *score.rank_correlation);
    worst_loss = std::max(worst_loss, score.pick_loss);
    least_correlation = std::min(least_correlation, *score.rank_correlation);
  }
  std::ranges::sort(errors);
  fmt::print(
      "\n{} points: median error {:.1f}%, largest {:.1f}%. Worst pick {:.1f}% behind; lowest "
      "rank correlation {:.2f}.\n",
      errors.size(), errors[errors.size() / 2], errors.back(), 100 * worst_loss, least_correlation);
  return kExitFine;
}

const Registration kCalibrate(
    {"calibrate", "Print published NPU times beside the timing model's estimates", {}, calibrate});

}  // namespace
}  // namespace hostcore::tools
