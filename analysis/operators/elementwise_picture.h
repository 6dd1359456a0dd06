#pragma once

#include <string>

#include "hostcore/elementwise_tiling.h"

namespace hostcore::tools {

// The cores with their tiles, and the UB budget, in under 100 columns and 30 lines.
std::string draw_elementwise(const ElementwisePlan& plan);

}  // namespace hostcore::tools
