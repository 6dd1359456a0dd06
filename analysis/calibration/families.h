#pragma once

#include "calibration/refit.h"

// How the model's built-in constants are found: each family of chips has its own fit to the
// published cases, from round numbers.
namespace hostcore::tools::calibration {

struct Family {
  std::string name;
  std::vector<MeasuredCase> cases;
  FitPlan plan;
  std::map<std::string, double> built_in;  // the values that the plan's factors multiply
};

std::vector<Family> published_families();

}  // namespace hostcore::tools::calibration
