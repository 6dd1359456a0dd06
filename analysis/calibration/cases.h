#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hostcore/launch.h"

// Times that were measured on NPUs and published, beside kernels that do the same work.
// docs/timing-model.md credits them.
namespace hostcore::tools::calibration {

struct Point {
  std::string setup;
  double measured_us;
  std::function<LaunchResult(const RunOptions&)> run;
};

// A case with several points is a sweep: one problem, tiled in several ways.
struct Case {
  std::string name;
  std::string problem;
  std::string chip;
  std::vector<Point> points;
};

std::vector<Case> published_cases();

}  // namespace hostcore::tools::calibration
