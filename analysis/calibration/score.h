#pragma once

#include <optional>
#include <span>
#include <vector>

#include "calibration/cases.h"
#include "hostcore/profile.h"

namespace hostcore::tools::calibration {

struct Estimate {
  double us = 0;
  double error = 0;          // estimated / measured - 1
  bool is_in_range = false;  // whether the measured time lies in the estimate's range
};

// Throws InputError if the kernel faults, or the chip has no timing data.
Estimate estimate_of(const MeasuredCase& owner, const MeasuredPoint& point,
                     const Calibration& calibration);

struct Score {
  std::vector<Estimate> estimates;  // for each point
  // The rest is only for a sweep.
  std::size_t pick = 0;  // the point with the lowest estimate
  double pick_loss = 0;  // its measured time over the best measured time, less 1
  std::optional<double> rank_correlation;
};

Score score_of(const MeasuredCase& measured, const Calibration& calibration = {});

// Spearman's; equal values share the mean of their ranks. 0 if either side is constant.
double rank_correlation(std::span<const double> a, std::span<const double> b);

}  // namespace hostcore::tools::calibration
