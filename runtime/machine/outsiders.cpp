#include "machine/outsiders.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/process.h"

namespace hostcore {
namespace {

std::atomic<int> busy_streams = 0;
std::atomic<int> waits = 0;

struct TimedWaits {
  ForkSafeMutex mutex;
  std::vector<TimedWait*> all;  // the shortest first
};

TimedWaits& timed_waits() {
  static TimedWaits& instance = *new TimedWaits;
  return instance;
}

}  // namespace

BusyStream::BusyStream() { ++busy_streams; }
BusyStream::~BusyStream() { --busy_streams; }

WaitForStream::WaitForStream() { ++waits; }
WaitForStream::~WaitForStream() { --waits; }

TimedWait::TimedWait(std::uint64_t limit_ns, Expiry expire)
    : limit_ns_(limit_ns), expire_(std::move(expire)) {
  const std::lock_guard lock(timed_waits().mutex);
  std::vector<TimedWait*>& all = timed_waits().all;
  all.insert(std::ranges::upper_bound(all, limit_ns, {}, &TimedWait::limit_ns_), this);
  ++waits;
}

TimedWait::~TimedWait() {
  const std::lock_guard lock(timed_waits().mutex);
  if (std::erase(timed_waits().all, this) != 0) --waits;
}

std::uint64_t TimedWait::shortest_limit_ns() {
  const std::lock_guard lock(timed_waits().mutex);
  return timed_waits().all.empty() ? UINT64_MAX : timed_waits().all.front()->limit_ns_;
}

bool TimedWait::expire_shortest(const std::string& cause) {
  const std::lock_guard lock(timed_waits().mutex);
  std::vector<TimedWait*>& all = timed_waits().all;
  if (all.empty()) return false;
  --waits;
  all.front()->expire_(cause);
  all.erase(all.begin());
  return true;
}

bool any_stream_is_busy() { return busy_streams > 0; }
bool outsiders_may_write() { return busy_streams > waits; }

}  // namespace hostcore
