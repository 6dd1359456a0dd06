#pragma once

#include "machine/core.h"

namespace hostcore::registers {

// The 950 runs its LocalTensor calls as vector functions, so they take every type that registers
// do, and flush subnormals as those do. This is such a call as a loop, or null if registers lack it
// too. It is good until the core's next one.
const simd::LaneLoop* tensor_loop(Core& core, detail::LaneKey key, Site site);

// Whether the kernel has set a bit of CTRL that this call's own loop knows nothing of.
bool is_changed_by_control(const Core& core, detail::LaneKey key);

}  // namespace hostcore::registers
