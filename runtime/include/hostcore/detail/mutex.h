#pragma once

#include "hostcore/detail/instruction.h"

// The 950's mutexes between pipes. A pipe that locks one waits for all that the last holder has
// been given.
namespace hostcore::detail {

HOSTCORE_API std::uint8_t take_mutex_id(Site site);
HOSTCORE_API void return_mutex_id(std::uint32_t id, Site site);
HOSTCORE_API void lock_mutex(Pipe pipe, std::uint32_t id, Site site);
HOSTCORE_API void unlock_mutex(Pipe pipe, std::uint32_t id, Site site);

}  // namespace hostcore::detail
