#pragma once

#include <vector>

#include "hostcore/profile.h"
#include "observers/timing/core_record.h"

namespace hostcore::timing {

// What is left of a launch once all its cores have ended.
struct LaunchRecord {
  std::vector<CoreRecord> cores;  // by slot
  std::vector<TensorTraffic> tensors;
  std::vector<SiteRecord> sites;
  Site single_buffer = Site::nowhere();
};

// What the advice needs to know beyond the profile itself.
struct Outcome {
  std::uint32_t cores = 1;  // how many blocks can run at once
  double core_ns = 0;       // the working time of all cores together
  double queued_share = 0;  // of the launch, spent waiting for shared lines
};

// Fills in the profile's times, shares, bottleneck and spans.
Outcome estimate(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, bool cold_l2,
                 Profile& profile);

std::vector<Advice> advise(const LaunchRecord& launch, const Outcome& outcome,
                           const Profile& profile);

}  // namespace hostcore::timing
