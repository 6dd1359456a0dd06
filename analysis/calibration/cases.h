#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hostcore/launch.h"

// Times that were measured on NPUs, beside launches that do the same work.
namespace hostcore::tools::calibration {

struct Point {
  std::string setup;
  double measured_us;
  std::function<LaunchResult(const RunOptions&)> run;
  // A time for one turn of a loop is the difference from a shorter loop, over the turns between.
  std::function<LaunchResult(const RunOptions&)> shorter;
  double turns = 1;
  bool is_held_out = false;  // of the fit
};

struct Case {
  std::string name;
  std::string problem;
  std::string chip;
  std::vector<Point> points;
  bool is_sweep = true;  // its points are one problem, tiled in several ways
};

// Those that others have published, which docs/timing-model.md credits. Every second point of each
// is held out.
std::vector<Case> published_cases();

// Of those, the timings of single instructions, copies and empty launches.
std::vector<Case> micro_cases();

}  // namespace hostcore::tools::calibration
