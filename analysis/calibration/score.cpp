#include "calibration/score.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "hostcore/profile.h"

namespace hostcore::tools::calibration {
namespace {

// Counted from the middle rank.
double centred_rank(std::span<const double> values, std::size_t index) {
  double rank = 0;
  for (const double other : values) {
    rank += other < values[index] ? 0.5 : other > values[index] ? -0.5 : 0;
  }
  return rank;
}

}  // namespace

double rank_correlation(std::span<const double> a, std::span<const double> b) {
  double products = 0;
  double a_squares = 0;
  double b_squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double x = centred_rank(a, i);
    const double y = centred_rank(b, i);
    products += x * y;
    a_squares += x * x;
    b_squares += y * y;
  }
  return products == 0 ? 0 : products / std::sqrt(a_squares * b_squares);
}

Score score_of(const Case& published) {
  const ProfileOptions profile{.skip_arithmetic = true};
  const RunOptions options{
      .mode = Mode::Exact, .chip = &find_chip(published.chip), .profile = &profile};
  Score score;
  std::vector<double> measured;
  for (const Point& point : published.points) {
    const LaunchResult result = point.run(options);
    if (const Fault* fault = result.error()) throw std::runtime_error(to_string(*fault));
    measured.push_back(point.measured_us);
    score.estimated_us.push_back(result.profile->npu_estimate_us.value_or(0));
    score.errors.push_back(score.estimated_us.back() / point.measured_us - 1);
  }
  score.pick = std::ranges::min_element(score.estimated_us) - score.estimated_us.begin();
  score.pick_loss = measured[score.pick] / std::ranges::min(measured) - 1;
  if (measured.size() > 1) score.rank_correlation = rank_correlation(measured, score.estimated_us);
  return score;
}

}  // namespace hostcore::tools::calibration
