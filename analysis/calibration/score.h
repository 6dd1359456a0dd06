#pragma once

#include <optional>
#include <span>
#include <vector>

#include "calibration/cases.h"

namespace hostcore::tools::calibration {

struct Score {
  std::vector<double> estimated_us;        // for each point
  std::vector<double> errors;              // estimated / measured - 1
  std::size_t pick = 0;                    // the point with the lowest estimate
  double pick_loss = 0;                    // its measured time over the best measured time, less 1
  std::optional<double> rank_correlation;  // of a sweep
};

// Times every point. Throws std::runtime_error if a kernel faults.
Score score_of(const Case& published);

// Spearman's; equal values share the mean of their ranks. 0 if either side is constant.
double rank_correlation(std::span<const double> a, std::span<const double> b);

}  // namespace hostcore::tools::calibration
