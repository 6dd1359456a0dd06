#pragma once

#include "hostcore/detail/lanewise.h"

namespace hostcore {

// An element-wise instruction in any form. lanewise.cpp has the shortcuts for the common one.
void run_lanewise(const detail::Lanewise& in);

}  // namespace hostcore
