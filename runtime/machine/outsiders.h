#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "hostcore/export.h"

// A kernel on a stream may poll a flag that the host, or a kernel on another stream, sets later.
// These keep count of who could still do that.
namespace hostcore {

// Lives while a stream runs a task.
struct HOSTCORE_API BusyStream {
  BusyStream();
  BusyStream(const BusyStream&) = delete;
  ~BusyStream();
};

// Lives while the host, or a stream, waits for a stream.
struct HOSTCORE_API WaitForStream {
  WaitForStream();
  WaitForStream(const WaitForStream&) = delete;
  ~WaitForStream();
};

// Lives while the host waits for a stream with a timeout. The time is the device's, so the wait
// expires only when a launch is seen to need more: its cores are stuck, or have all polled for so
// long.
class HOSTCORE_API TimedWait {
 public:
  using Expiry = std::function<void(const std::string& cause)>;

  // `expire` is called at most once, on a core's thread.
  TimedWait(std::uint64_t limit_ns, Expiry expire);
  TimedWait(const TimedWait&) = delete;
  ~TimedWait();

  // UINT64_MAX if nobody waits with a timeout.
  static std::uint64_t shortest_limit_ns();
  // Returns whether there was one. Its host may write again from then on.
  static bool expire_shortest(const std::string& cause);

 private:
  const std::uint64_t limit_ns_;
  const Expiry expire_;
};

bool any_stream_is_busy();
// Whether a stream is at work, and so is the host or a second stream.
bool outsiders_may_write();

}  // namespace hostcore
