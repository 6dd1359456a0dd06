#pragma once

#include "machine/core.h"

namespace hostcore {

// The CMPMASK register.
inline LaneMask& compare_mask_of(Core& core) {
  struct Register {
    LaneMask bits = 0;
  };
  return core.attachments.get<Register>().bits;
}

}  // namespace hostcore
