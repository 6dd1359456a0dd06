#pragma once

#include "hostcore/export.h"

namespace hostcore {

// Installs signal handlers for the rest of the process. From then on a stray pointer, a division
// that traps or a stack overflow in a kernel is a fault of its launch, and in a tiling function an
// error. Any other signal goes on to the handler that was there before.
//
// The command, the Python package, ICPU_RUN_KF, <<<>>> and HOSTCORE_MODE=check call this. Otherwise
// the library installs no handler.
HOSTCORE_API void catch_crashes();

}  // namespace hostcore
