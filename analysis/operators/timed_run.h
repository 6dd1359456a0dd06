#pragma once

#include "hostcore/profile.h"
#include "operators/operator.h"

namespace hostcore::tools {

// Profiles a plan with no inputs given. That takes no arithmetic and no memory, unless the kernel's
// path can depend on its data; then it runs again on seeded random inputs. options.profile must be
// set. Throws InputError.
LaunchResult run_for_time(const Operator& op, const Problem& problem, const Plan& plan,
                          RunOptions options);

}  // namespace hostcore::tools
