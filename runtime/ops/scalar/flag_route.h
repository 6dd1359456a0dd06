#pragma once

#include <vector>

#include "hostcore/detail/sync.h"
#include "machine/team.h"

namespace hostcore {

inline constexpr int kFlagModes = 5;

// The slots that one CrossCoreSetFlag joins. Once every sender has set the flag, each receiver gets
// one set of `arriving_id`.
struct FlagRoute {
  FlagRoute(const Team& team, std::uint32_t setter, const detail::CoreSync& set);

  std::vector<std::uint32_t> senders;
  std::vector<std::uint32_t> receivers;
  std::int32_t arriving_id;
};

}  // namespace hostcore
