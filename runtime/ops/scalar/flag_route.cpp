#include "ops/scalar/flag_route.h"

#include <algorithm>

namespace hostcore {

FlagRoute::FlagRoute(const Team& team, std::uint32_t setter, const detail::CoreSync& set)
    : arriving_id(set.id) {
  const detail::CoreIdentity own = team.identity_of(setter);
  if (set.mode == 4) {
    constexpr std::int32_t kIdsOfOneCore = 16;
    senders = {setter};
    if (own.kind == detail::CoreKind::Cube) {
      const auto which = static_cast<std::uint32_t>(set.id / kIdsOfOneCore);
      if (which < team.vectors_per_block()) receivers = {setter + 1 + which};
      arriving_id = set.id % kIdsOfOneCore;
    } else if (team.cubes_per_block() != 0) {
      receivers = {setter - 1 - own.sub_index};
      arriving_id =
          set.id % kIdsOfOneCore + static_cast<std::int32_t>(own.sub_index) * kIdsOfOneCore;
    }
    return;
  }
  // Mode 0 spans the launch and the others a block. A vector-only launch pairs neighbours.
  const std::uint32_t group = set.mode == 0 ? team.cores()
                              : set.mode == 1 && team.cubes_per_block() == 0
                                  ? 2
                                  : team.cubes_per_block() + team.vectors_per_block();
  const std::uint32_t first = setter - setter % group;
  for (std::uint32_t slot = first; slot < std::min(first + group, team.cores()); ++slot) {
    const bool sends = team.identity_of(slot).kind == own.kind;
    if (sends) senders.push_back(slot);
    if (sends != (set.mode == 2)) receivers.push_back(slot);
  }
}

}  // namespace hostcore
