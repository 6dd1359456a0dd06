#pragma once

#include "hostcore/detail/lanewise.h"
#include "hostcore/isa.h"
#include "simd/lane_loop.h"

namespace hostcore {

using detail::LaneKey;
using detail::LaneOp;

// Null when no chip has the operation for these types.
const simd::LaneLoop* find_lane_loop(Isa isa, LaneKey key);

// Indexed by LaneKey. Null also where the chip lacks the loop, or its results need saturating.
const simd::LaneLoop* const* direct_lane_loops(Isa isa, Arch arch, bool saturates);

}  // namespace hostcore
