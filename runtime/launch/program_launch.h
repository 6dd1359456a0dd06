#pragma once

#include "hostcore/detail/kernel_call.h"
#include "hostcore/launch.h"

namespace hostcore {

// The launch that `call` stands for, with the kernel mode and tiling key that the program has set
// by now. Exported for libhostcore_acl.
HOSTCORE_API Launch describe_call(const detail::KernelCall& call);

}  // namespace hostcore
