#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hostcore/launch.h"

// Times that were measured on NPUs, beside launches that do the same work.
namespace hostcore::tools::calibration {

// One measured time, and a launch that does the same work.
struct MeasuredPoint {
  std::string setup;
  double measured_us;
  std::function<LaunchResult(const RunOptions&)> run;
  // A time for one turn of a loop is the difference from a shorter loop, over the turns between.
  std::function<LaunchResult(const RunOptions&)> shorter;
  double turns = 1;
  bool is_held_out = false;  // the fit does not see it, so it tests the model
};

// One benchmark's points on one chip.
struct MeasuredCase {
  std::string name;
  std::string problem;
  std::string chip;
  std::vector<MeasuredPoint> points;
  bool is_sweep = true;  // its points are one problem, tiled in several ways
};

// The cases that others have published, which docs/timing-model.md credits. Every second point of
// each is held out.
std::vector<MeasuredCase> published_cases();

// Of those, the timings of single instructions, copies and empty launches.
std::vector<MeasuredCase> micro_cases();

}  // namespace hostcore::tools::calibration
