#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// Bits `first` to `last` of the CTRL register. A null value restores what a kernel starts with.
HOSTCORE_API std::int64_t control_bits(int first, int last, Site site);
HOSTCORE_API void set_control_bits(int first, int last, const std::int64_t* value, Site site);

}  // namespace hostcore::detail
