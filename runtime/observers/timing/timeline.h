#pragma once

#include <memory>

#include "machine/team.h"

namespace hostcore {

std::unique_ptr<Observer> make_timeline(Team& team);

}  // namespace hostcore
