#pragma once

#include "machine/team.h"

namespace hostcore {

// A kernel from a plain compiler shows its type only as it runs, and is then started again on the
// right cores. That repeats all that came before, which is harmless unless it adds to GM, or writes
// to a buffer that it has read. This runs the kernel's start once more on `team`, which must be
// like the one that was given up, to see. Throws KernelFault if it does either.
void require_repeatable_start(Team& team, void (*body)(const void*), const void* context);

}  // namespace hostcore
