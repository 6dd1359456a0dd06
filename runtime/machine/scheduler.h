#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "hostcore/detail/state.h"
#include "hostcore/fault.h"
#include "machine/memory.h"

namespace hostcore {

// Why a core has stopped, for a deadlock's report.
struct WaitReason {
  detail::CoreIdentity core;
  Site site;
  std::string text;  // "waits in SyncAll"
};

// Unwinds a waiting core after another has faulted.
struct Cancelled {};

// Starts a launch's cores, one TBB task each, with at most `threads` at work. One thread takes them
// in index order. Several each begin with a stretch of their own, so that the same data meets the
// same cache launch after launch.
//
// A core that has to wait keeps its thread and hands its turn to another core, on a stand-in thread
// if that one has not started. So any number of cores advance under any limit, and none ever moves
// between threads, which keeps thread-locals, debuggers and sanitizers working.
class Scheduler {
 public:
  // Cores that may wait at once. Devices have under a hundred.
  static constexpr std::size_t kMostWaiting = 1024;

  // run_core must not throw.
  Scheduler(std::uint32_t cores, std::function<void(std::uint32_t)> run_core)
      : cores_(cores), run_core_(std::move(run_core)) {}

  // Returns when every core has finished or been cancelled. `threads` is 0 for TBB's own limit.
  // A launch that looks small starts on the calling thread, and spreads only if it proves slow.
  void run(std::uint32_t threads, bool looks_small);

  // `ready` and `change` run under the lock that guards all state shared between cores.
  // Both wait and yield throw Cancelled.
  void wait(const WaitReason& reason, const std::function<bool()>& ready);
  void signal(const std::function<void()>& change);
  // What a core has done since it last yielded.
  enum class Activity : std::uint8_t {
    Working,
    Reading,  // it only reread a few GM values, but its state is new, as that of a poll that counts
    Stuck     // it has come back to a state that it was in before
  };
  // Lets the other cores go first. Cores that are all stuck or waiting are a deadlock. So are cores
  // that only read for 2^20 turns, or about four billion reads.
  void yield(const WaitReason& reason, Activity activity = Activity::Working);

  // Unwinds the cores that wait, and starts no more from `first_unwanted` on.
  void cancel(std::uint32_t first_unwanted = 0);

  // After run: why the cores could not go on, if they could not.
  const std::optional<Fault>& deadlock() const { return deadlock_; }

 private:
  struct Waiter {
    const WaitReason* reason;
    const std::function<bool()>* ready;  // null for a core that only yields
    bool released = false;
    std::condition_variable wake;
  };

  // The cores that have been started, and those of them that hold a turn.
  struct alignas(8) Turns {
    std::uint32_t started = 0;
    std::uint32_t running = 0;
  };

  struct alignas(64) Stretch {
    std::atomic<std::uint32_t> next;
    std::uint32_t end;
  };

  bool has_unstarted() const { return turns_.load().started < cores_ && wanted_ != 0; }
  void deal_stretches(std::uint32_t count);
  std::uint32_t take_from_stretches();
  std::uint32_t running() const { return turns_.load().running; }
  void add_running(int change);
  std::optional<std::uint32_t> claim();
  void work(bool until_none_left);
  void run_and_finish(std::uint32_t core);
  void spread(std::uint32_t tasks, bool until_none_left);
  void park(std::unique_lock<std::mutex>& lock, Waiter& waiter);
  void hand_out_turns(std::optional<std::uint32_t>* for_this_thread = nullptr);
  bool hand_out_turn(std::optional<std::uint32_t>* for_this_thread);
  void release(std::size_t index);
  void release_all();
  void note_news();
  void declare_deadlock(std::string text);

  const std::uint32_t cores_;
  const std::function<void(std::uint32_t)> run_core_;
  // Until a core waits, starting and finishing take no lock.
  std::atomic<Turns> turns_{Turns{0, 0}};
  std::atomic<std::uint32_t> limit_ = 1;
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::uint32_t> wanted_ = UINT32_MAX;  // cores from here on are skipped
  std::atomic<bool> any_waited_ = false;
  std::vector<Stretch> stretches_;

  std::mutex mutex_;
  std::vector<Waiter*> waiting_;
  std::vector<std::thread> stand_ins_;
  std::condition_variable all_done_;
  std::uint64_t news_ = 0;  // how often a core has done something that may free another
  // Both count from the last of those times.
  std::uint32_t idle_yields_ = 0;
  std::map<std::thread::id, std::uint32_t> stuck_yields_;  // in a row, of each core
  std::optional<Fault> deadlock_;
};

}  // namespace hostcore
