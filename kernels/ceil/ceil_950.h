#pragma once

#include "elementwise/tiles.h"

namespace hostcore::kernels {

using CeilKernel = void (*)(std::uint8_t* x, std::uint8_t* y, ElementwiseTiling tiling);

// The kernel as it is built for the 950, for half or float.
CeilKernel ceil_kernel_for_950(DType type);

}  // namespace hostcore::kernels
