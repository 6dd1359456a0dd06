#pragma once

#include "hostcore/detail/reduce.h"

namespace hostcore::detail {

// The logarithm of the gamma function's magnitude, or its derivative.
HOSTCORE_API void log_gamma(bool derives, DType type, Local dst, Local src, const Local* scratch,
                            std::uint32_t count, Site site);

}  // namespace hostcore::detail
