#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Under check: the arguments of launches that the host has not waited for. However far a stream has
// got here, on the NPU such a launch may not even have started. All are thread-safe.
namespace hostcore::acl {

class Stream;

void note_launch(const Stream* stream, std::string_view kernel,
                 std::span<const void* const> arguments);
// The host knows that the stream is idle.
void note_awaited(const Stream* stream);
// An event is taken to cover the launches on every stream that came before it was recorded.
std::uint64_t launches_so_far();
void note_event_reached(std::uint64_t launches_before);
// From now on, waiting for one stream may mean having waited for another.
void note_streams_joined();

// The name of a kernel that was given a pointer into these bytes.
std::optional<std::string> unawaited_user_of(const void* data, std::size_t bytes);

}  // namespace hostcore::acl
