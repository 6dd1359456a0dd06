#pragma once

#include <unordered_map>

#include "machine/core.h"
#include "observers/probes/raw_access.h"
#include "ops/simt/progress.h"

namespace hostcore::probes {

// Races between the SIMT threads of one block. A barrier orders them all, and a warp's call its
// lanes. Atomics are not probed, and a store that changes nothing races with nothing.
class ThreadRaces {
 public:
  // Call before the access happens.
  void before(Core& core, const simt::Progress& block, const Point& point, const RawAccess& access);

 private:
  struct User {
    const Point* point = nullptr;  // null for nobody
    std::uint32_t thread = 0;
    std::uint32_t warp_calls = 0;
  };
  // Two readers are enough to show a race with any later store.
  struct Element {
    User writer;
    User reader;
    User other_reader;
  };

  std::uint64_t phase_ = 0;
  std::unordered_map<std::uintptr_t, Element> elements_;  // used in this phase, by address
};

}  // namespace hostcore::probes
