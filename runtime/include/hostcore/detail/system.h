#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// InitGlobalMemory and InitOutput.
struct GmFill : Instruction {
  Global place;
  std::uint64_t elements;
  DType type;
  std::uint64_t value;
};

HOSTCORE_API extern const Unit gm_fill_unit;

HOSTCORE_API std::uint8_t* user_workspace(std::uint8_t* argument, Site site);
// Never null: a launch that has none is lent one.
HOSTCORE_API std::uint8_t* system_workspace(Site site);

// The host's clock, at the NPU's 50 MHz.
HOSTCORE_API std::int64_t system_cycle();

}  // namespace hostcore::detail
