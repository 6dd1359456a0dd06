#pragma once

#include "hostcore/detail/lanewise.h"
#include "machine/core.h"

namespace hostcore {

inline constexpr std::uint32_t kMostFewLanes = kBlockBytes / sizeof(Half);

// For an instruction within one block of each operand, as kernels do on a row's sum or maximum.
// False if it is some other, or an operand needs preparing.
bool run_few_lanes(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop);

}  // namespace hostcore
