#pragma once

#include "hostcore/detail/copy.h"
#include "machine/team.h"
#include "ops/call.h"

// Copies between GM and a local memory in every form. gm_copy.cpp has the shortcuts.
namespace hostcore::gm_copy {

inline constexpr std::uint32_t kMostBursts = 4095;

// Whether the store may tell another core that our outputs are ready, or our inputs free for reuse.
// Stores of up to 64 bytes count as flags whatever their type; prepare_gm_write sees to those.
inline bool may_be_flag(const detail::GmCopy& copy, std::uint64_t bytes) {
  return bytes <= kMostIntegerFlagBytes && !is_float(copy.type);
}

bool is_inward(const detail::GmCopy& copy);

// Call on any read of GM. It may be a poll for a core that is waiting for this one's views to end.
inline void heed_view_gate(Core& core) {
  if (core.memory.views() == Views::Gated && core.team().view_gate.is_closed())
    core.memory.fill_all_views();
}

// DataCopy with a count drops what does not fill a block.
void check_whole_blocks(const Call& call, std::uint64_t bytes);

void copy_in_general(const detail::GmCopy& copy);
void copy_out_general(const detail::GmCopy& copy);

}  // namespace hostcore::gm_copy
