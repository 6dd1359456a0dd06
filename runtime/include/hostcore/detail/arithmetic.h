#pragma once

#include "hostcore/detail/lanewise.h"

// Element-wise work that needs more than a row of the lane table.
namespace hostcore::detail {

// Copy's repeat form. In counter mode its mask counts the elements of each repeat.
HOSTCORE_API void copy_repeats(DType type, Local dst, Local src, const Repeats& repeats, Site site);

// A fault unless the distance is from 0 to the type's width.
HOSTCORE_API std::uint64_t shift_distance(LaneOp op, DType type, std::int64_t distance, Site site);

// Converts one value as the Cast instruction does.
HOSTCORE_API std::uint64_t cast_scalar(LaneKey key, std::uint64_t bits, Site site);

// SetDeqScale(half), and the bits of the float that it last set.
HOSTCORE_API void set_deq_scale(float scale, Site site);
HOSTCORE_API std::uint64_t deq_scale(Site site);

}  // namespace hostcore::detail
