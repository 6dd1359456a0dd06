#pragma once

#include <memory>

#include "machine/team.h"

namespace hostcore {

std::unique_ptr<Observer> make_checker(Team& team);

}  // namespace hostcore
