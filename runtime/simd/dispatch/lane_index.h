#pragma once

#include "hostcore/detail/lanewise.h"
#include "hostcore/isa.h"
#include "simd/lane_loop.h"

namespace hostcore {

using detail::LaneKey;
using detail::LaneOp;

// Null when no chip has the operation for these types.
const simd::LaneLoop* find_lane_loop(Isa isa, LaneKey key);

// Whether the 950 takes subnormals for zero in this operation, which its loop does not.
bool flushes_on_950(LaneKey key);

// Indexed by LaneKey. Null also where the chip lacks the loop, or its results need saturating or
// flushing.
const simd::LaneLoop* const* direct_lane_loops(Isa isa, Arch arch, bool saturates);

}  // namespace hostcore
