#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// A null `scratch` takes what the kernel left unallocated.
HOSTCORE_API void ceil(DType type, Local dst, Local src, const Local* scratch, std::uint32_t count,
                       Site site);

}  // namespace hostcore::detail
