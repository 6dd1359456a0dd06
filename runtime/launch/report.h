#pragma once

#include "hostcore/launch.h"

namespace hostcore {

// Writes what the kernel printed, and whatever the environment asked for.
void report_launch(const Launch& launch, LaunchResult& result);

}  // namespace hostcore
