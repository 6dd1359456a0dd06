#pragma once

#include <atomic>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>
#include <vector>

#include "machine/team.h"

namespace hostcore::check {

// The checker runs one core at a time, and a core gives up its turn only inside an API call. One
// that spins on a raw pointer makes none, so this gives way on its behalf. The core runs on
// meanwhile, and its next call waits until the turn is back.
class SpinWatch {
 public:
  explicit SpinWatch(Team& team);
  ~SpinWatch();

  // Each is called on the core's own thread. A core starts outside the runtime; calls may nest.
  void begin_core(std::uint32_t slot);
  void enter_runtime(std::uint32_t slot) {
    if (cores_.empty()) return;
    WatchedCore& core = cores_[slot];
    if (core.depth++ != 0) return;
    if (!may_lend()) [[likely]]
      return core.state.store(kInRuntime, std::memory_order_relaxed);
    if (core.state.exchange(kInRuntime) == kLent) wait_for_turn(core);
  }
  void leave_runtime(std::uint32_t slot) {
    if (cores_.empty()) return;
    WatchedCore& core = cores_[slot];
    if (--core.depth == 0) core.state.store(++core.calls, std::memory_order_release);
  }
  // While this is false, a call that is short and never waits need not enter.
  bool may_lend() const { return may_lend_.load(std::memory_order_relaxed); }
  bool has_lent() const { return has_lent_; }

 private:
  static constexpr std::uint64_t kInRuntime = 0;
  static constexpr std::uint64_t kLent = UINT64_MAX;

  struct WatchedCore {
    std::atomic<std::uint64_t> state = kInRuntime;  // otherwise `calls`, while in the kernel's code
    std::uint64_t calls = 0;
    std::uint32_t depth = 1;
    std::atomic<clockid_t> cpu_clock{};
    // Under the mutex.
    std::uint64_t seen_state = kInRuntime;
    double seen_at = 0;  // by cpu_clock
    bool is_lent = false;
    std::jthread lender;
  };

  class Watcher;

  void look_at(std::uint32_t slot);
  void lend_turn(std::uint32_t slot, std::uint64_t state);
  void wait_for_turn(WatchedCore& core);

  Team& team_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // Set well before the first loan, in the spinning core's CPU time. Until then no call needs an
  // exchange, which would wait for every store before it.
  std::atomic<bool> may_lend_ = false;
  std::atomic<bool> has_lent_ = false;
  std::vector<WatchedCore> cores_;  // by slot; empty if nothing is watched
  Watcher* watcher_ = nullptr;
};

}  // namespace hostcore::check
