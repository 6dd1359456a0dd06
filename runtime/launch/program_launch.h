#pragma once

#include "hostcore/detail/kernel_call.h"
#include "hostcore/launch.h"

namespace hostcore {

// The launch that `call` stands for, with the kernel mode and tiling key that the program has set
// by now. Exported for libhostcore_acl.
HOSTCORE_API Launch describe_call(const detail::KernelCall& call);

// For a launch of the user's own kernel: says once, on standard error, that the checker saw only
// its API calls.
HOSTCORE_API void tell_of_missing_probes(const LaunchResult& result);

}  // namespace hostcore
