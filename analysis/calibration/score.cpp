#include "calibration/score.h"

#include <algorithm>
#include <cmath>

#include "hostcore/input_error.h"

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

Estimate estimate_of(const MeasuredCase& owner, const MeasuredPoint& point,
                     const Calibration& calibration) {
  const ProfileOptions timing{
      .skip_arithmetic = true, .calibration = &calibration, .advises = false};
  const RunOptions options{.mode = Mode::Exact, .chip = &find_chip(owner.chip), .profile = &timing};
  const auto profile_of = [&](const auto& run) {
    const LaunchResult result = run(options);
    if (const Fault* fault = result.error())
      throw InputError(point.setup + ": " + to_string(*fault));
    if (result.profile == nullptr) throw InputError(point.setup + ": no kernel runs");
    if (!result.profile->npu_estimate_us)
      throw InputError("there is no timing data for " + owner.chip);
    return *result.profile;
  };
  const Profile profile = profile_of(point.run);
  const double whole = profile.npu_estimate_us.value_or(0);
  const double rest = point.shorter ? profile_of(point.shorter).npu_estimate_us.value_or(0) : 0;
  const double us = (whole - rest) / point.turns;
  const double measured = point.measured_us / us * whole;
  return {us, us / point.measured_us - 1,
          measured >= profile.npu_low_us && measured <= profile.npu_high_us};
}

Score score_of(const MeasuredCase& measured, const Calibration& calibration) {
  Score score;
  std::vector<double> times;
  std::vector<double> estimates;
  for (const MeasuredPoint& point : measured.points) {
    times.push_back(point.measured_us);
    estimates.push_back(score.estimates.emplace_back(estimate_of(measured, point, calibration)).us);
  }
  if (!measured.is_sweep || times.size() < 2) return score;
  score.pick = std::ranges::min_element(estimates) - estimates.begin();
  score.pick_loss = times[score.pick] / std::ranges::min(times) - 1;
  score.rank_correlation = rank_correlation(times, estimates);
  return score;
}

}  // namespace hostcore::tools::calibration
