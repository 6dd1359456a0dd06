#pragma once

#include "hostcore/detail/reduce.h"
#include "machine/core.h"

// Reductions of consecutive elements, on a core that nobody observes. A kernel that reduces row by
// row would spend more on the plans than on the sums.
namespace hostcore {

// For a call that has passed its checks.
void store_total(Core& core, const detail::Reduction& in, std::uint64_t count, bool in_sequence);

// These return false, and do nothing, if the call needs its plan after all.
bool reduce_with_no_plan(Core& core, const OpInfo& info, const detail::Reduction& in,
                         std::int64_t count);
// For a BlockReduceSum or a WholeReduceSum.
bool sum_groups_with_no_plan(Core& core, const OpInfo& info, DType type, detail::FoldGroup group,
                             Local dst, Local src, const detail::Repeats& repeats);

}  // namespace hostcore
