#pragma once

#include "machine/team.h"

namespace hostcore {

// Options set in code, then the environment, then the defaults. Throws InputError.
Settings resolve_settings(const Launch& launch);

}  // namespace hostcore
