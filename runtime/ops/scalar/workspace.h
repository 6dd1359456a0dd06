#pragma once

#include "machine/gm_range.h"

namespace hostcore {

// On a core whose workspace has no room for the system's part. The kernel is then given its start,
// where the NPU would point it past the end.
struct CrampedWorkspace {
  const GmRange* range = nullptr;
};

}  // namespace hostcore
