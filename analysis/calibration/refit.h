#pragma once

#include <functional>
#include <span>

#include "calibration/score.h"

namespace hostcore::tools::calibration {

// The factors on the model's constants that best fit the points which are not held out. A constant
// moves only as far as the points give reason to, and a point that nothing explains counts for
// little. It runs each point about 25 times, and calls `advance` after each pass over them all.
Calibration refit(std::span<const Case> cases, const std::function<void()>& advance = {});
std::size_t refit_passes();

}  // namespace hostcore::tools::calibration
