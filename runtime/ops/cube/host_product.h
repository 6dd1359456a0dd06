#pragma once

#include "machine/core.h"
#include "simd/cube_loops.h"

namespace hostcore::cube {

// Fills in what the work needs of the host, and runs it.
void multiply_on_host(const Core& core, simd::CubeWork work);

}  // namespace hostcore::cube
