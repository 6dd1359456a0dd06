#pragma once

#include "hostcore/detail/sync.h"

// The 950's mutexes between pipes. A pipe that locks one waits for all that the last holder was
// given before it unlocked.
namespace hostcore::detail {

// To observers, an Unlock sets the private flag of this id plus the mutex's. Any pipe may wait for
// it, or none.
inline constexpr std::int32_t kFirstMutexFlag = 64;

inline Pipe addressee_of(const PipeSync& flag) {
  return flag.id >= kFirstMutexFlag ? Pipe::All : flag.to;
}

HOSTCORE_API std::uint8_t take_mutex_id(Site site);
HOSTCORE_API void return_mutex_id(std::uint32_t id, Site site);
HOSTCORE_API void lock_mutex(Pipe pipe, std::uint32_t id, Site site);
HOSTCORE_API void unlock_mutex(Pipe pipe, std::uint32_t id, Site site);

}  // namespace hostcore::detail
