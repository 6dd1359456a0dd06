#pragma once

#include <string>
#include <vector>

#include "hostcore/check.h"

namespace hostcore {

// CheckOptions with nothing left open.
struct CheckSettings {
  struct Suppression {
    std::optional<FaultId> id;
    std::string file;
    std::uint32_t line = 0;
  };

  // Options set in code, then the environment, then the defaults. Throws InputError.
  explicit CheckSettings(const CheckOptions& options);

  bool suppresses(const Fault& fault) const;

  bool auto_sync;
  bool fail_on_warnings;
  bool dead_stores;
  bool numerics;
  bool record_stores;
  std::vector<Suppression> suppressions;
};

// `unconfirmed` notes come from the runtime, in every mode, so the checker never sees them.
void drop_suppressed_guesses(const CheckOptions* options, std::vector<Fault>& findings);

}  // namespace hostcore
