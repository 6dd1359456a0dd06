#pragma once

#include <functional>
#include <span>

#include "calibration/score.h"

namespace hostcore::tools::calibration {

// Which constants a fit may move, and from where.
struct FitPlan {
  std::map<std::string, double> starts;  // as factors on the built-in values
  double likely_change = 0.3;            // of a constant, as a logarithm
  int rounds = 1;                        // a start that is far off needs several

  std::size_t passes() const;  // over all the points
};

// From the built-in values of the constants that whole launches' times can tell apart.
FitPlan plan_for_launches();

// The factors on the model's constants that best fit the points which are not held out. A constant
// moves only as far as the points give reason to, and a point that nothing explains counts for
// little. It calls `advance` after each pass.
Calibration refit(std::span<const MeasuredCase> cases, const FitPlan& plan = plan_for_launches(),
                  const std::function<void()>& advance = {});

}  // namespace hostcore::tools::calibration
