#pragma once

// The plain structs in which kernels receive the tilings of the high-level APIs. Host code includes
// this too, so it brings in nothing else of the kernel dialect.

#include <cstdint>

#include "kernel_tiling/cube_tiling.h"
#include "kernel_tiling/mc2_tiling.h"
#include "kernel_tiling/vector_tiling.h"
