#pragma once

#include "hostcore/detail/lanewise.h"

namespace hostcore {

// The API that issues the operation: "Add", "Cast".
const char* name_of(detail::LaneOp op);

}  // namespace hostcore
