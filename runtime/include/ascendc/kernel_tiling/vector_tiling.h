#pragma once

#include "hostcore/shape_tilings.h"

// Kernels name these structs bare. Host code does not get the bare names, which would clash with
// those in optiling.
#define HOSTCORE_EXPOSE_TILING(Name) \
  using AscendC::tiling::Name;       \
  namespace AscendC {                \
  using tiling::Name;                \
  }
HOSTCORE_SHAPE_TILINGS(HOSTCORE_EXPOSE_TILING)
#undef HOSTCORE_EXPOSE_TILING
