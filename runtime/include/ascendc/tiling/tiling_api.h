#pragma once

// Everything that host code needs to size scratch and fill in tilings for the high-level calls.

#include "hostcore/ceil_tiling.h"
#include "tiling/conversion_tiling.h"
#include "tiling/hccl_tiling.h"
#include "tiling/math_tiling.h"
#include "tiling/matmul_tiling.h"
#include "tiling/norm_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/shape_tiling.h"
#include "tiling/softmax_tiling.h"
