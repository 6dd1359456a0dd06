#include <algorithm>
#include <array>
#include <optional>

#include "base/raise.h"
#include "hostcore/detail/mutex.h"
#include "machine/core.h"

namespace hostcore {
namespace {

struct Mutex {
  bool is_dealt_out = false;
  bool is_locked = false;
  std::optional<Pipe> holder;  // or the last one
};

// The last four are the API's own, and are not dealt out.
using Mutexes = std::array<Mutex, 32>;
constexpr std::uint32_t kFreeMutexes = 28;

Mutex& mutex_of(std::uint32_t id, Site site) {
  Core& core = Core::current(site);
  core.require(arch_set(Arch::Ascend950), "Mutex", site);
  Mutexes& all = core.attachments.get<Mutexes>();
  if (id >= all.size())
    raise(FaultId::Events, site, message("a mutex's id is {}, but ids are 0 to 31", id));
  return all[id];
}

void flag(detail::PipeSync::Op op, Pipe from, Pipe to, std::uint32_t id, Site site) {
  const std::int32_t number = detail::kFirstMutexFlag + static_cast<std::int32_t>(id);
  detail::issue(detail::PipeSync{{&detail::pipe_sync_unit, site}, op, from, to, number, true});
}

}  // namespace

std::uint8_t detail::take_mutex_id(Site site) {
  for (std::uint8_t id = 0; id < kFreeMutexes; ++id) {
    if (!std::exchange(mutex_of(id, site).is_dealt_out, true)) return id;
  }
  raise(FaultId::Events, site, message("all {} mutex ids are taken", kFreeMutexes),
        {"give one back with ReleaseMutexID"});
}

void detail::return_mutex_id(std::uint32_t id, Site site) {
  mutex_of(id, site).is_dealt_out = false;
}

void detail::lock_mutex(Pipe pipe, std::uint32_t id, Site site) {
  Mutex& mutex = mutex_of(id, site);
  if (std::exchange(mutex.is_locked, true)) {
    raise(
        FaultId::NotImplemented, site,
        message("hostcore cannot lock mutex {} while PIPE_{} holds it", id, name_of(*mutex.holder)),
        {"put that pipe's Unlock before this Lock"});
  }
  if (const auto last = std::exchange(mutex.holder, pipe))
    flag(detail::PipeSync::Op::Wait, *last, pipe, id, site);
}

void detail::unlock_mutex(Pipe pipe, std::uint32_t id, Site site) {
  Mutex& mutex = mutex_of(id, site);
  if (!std::exchange(mutex.is_locked, false) || mutex.holder != pipe) {
    raise(FaultId::NotImplemented, site,
          message("hostcore cannot unlock mutex {} on PIPE_{}, which does not hold it", id,
                  name_of(pipe)));
  }
  flag(detail::PipeSync::Op::Set, pipe, pipe, id, site);
}

}  // namespace hostcore
