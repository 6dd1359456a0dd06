#include "acl/unawaited.h"

#include <cstdint>
#include <map>

#include "base/process.h"
#include "hostcore/gm.h"

namespace hostcore::acl {
namespace {

struct User {
  const Stream* stream;
  std::string kernel;
  std::uint64_t launch;  // from 1
};

struct Unawaited {
  ForkSafeMutex mutex;
  std::map<std::uintptr_t, User> by_argument;
  std::uint64_t launches = 0;
  bool streams_are_joined = false;
};

Unawaited& unawaited() {
  static Unawaited& instance = *new Unawaited;
  return instance;
}

}  // namespace

void note_launch(const Stream* stream, std::string_view kernel,
                 std::span<const void* const> arguments) {
  const std::lock_guard lock(unawaited().mutex);
  const User user{stream, std::string(kernel), ++unawaited().launches};
  for (const void* argument : arguments) {
    if (argument != nullptr && gm_find(argument))
      unawaited().by_argument[reinterpret_cast<std::uintptr_t>(argument)] = user;
  }
}

void note_awaited(const Stream* stream) {
  Unawaited& all = unawaited();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.by_argument, [&](const auto& entry) {
    return all.streams_are_joined || entry.second.stream == stream;
  });
}

std::uint64_t launches_so_far() {
  const std::lock_guard lock(unawaited().mutex);
  return unawaited().launches;
}

void note_event_reached(std::uint64_t launches_before) {
  const std::lock_guard lock(unawaited().mutex);
  std::erase_if(unawaited().by_argument,
                [&](const auto& entry) { return entry.second.launch <= launches_before; });
}

void note_streams_joined() {
  const std::lock_guard lock(unawaited().mutex);
  unawaited().streams_are_joined = true;
}

std::optional<std::string> unawaited_user_of(const void* data, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(data);
  const std::lock_guard lock(unawaited().mutex);
  const auto found = unawaited().by_argument.lower_bound(begin);
  if (found == unawaited().by_argument.end() || found->first - begin >= bytes) return std::nullopt;
  return found->second.kernel;
}

}  // namespace hostcore::acl
