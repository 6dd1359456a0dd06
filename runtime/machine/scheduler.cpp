#include "machine/scheduler.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <system_error>

#include "base/process.h"
#include "base/raise.h"
#include "machine/globals.h"
#include "machine/outsiders.h"

// Defined only in a process that runs under ThreadSanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();

namespace hostcore {
namespace {

using Clock = std::chrono::steady_clock;

// Several times what it costs to wake the other threads.
constexpr auto kSmallLaunchTime = std::chrono::microseconds(20);
// A core's first reports after some news may tell of the time before it.
constexpr std::uint32_t kLeastStuckYields = 4;
// A device's watchdog would have ended the kernel by then.
constexpr std::uint32_t kMostIdleYields = 1 << 20;

// A forked child has none of TBB's threads, and may have inherited its locks taken. And
// ThreadSanitizer cannot see how the system's TBB hands work over, and would call it all a race.
bool uses_own_threads() { return is_forked_child() || &__tsan_init != nullptr; }

std::uint32_t available_threads() {
  if (is_forked_child()) return std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return static_cast<std::uint32_t>(
      std::min<std::size_t>(allowed, tbb::this_task_arena::max_concurrency()));
}

// "0-3, 7" from sorted indices.
std::string list_ranges(const std::vector<std::uint32_t>& indices) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    text += message("{}{}", first == 0 ? "" : ", ", indices[first]);
    if (last != first) text += message("-{}", indices[last]);
  }
  return text;
}

}  // namespace

void Scheduler::run(std::uint32_t threads, bool looks_small) {
  if (threads == 1 || cores_ == 1) {
    work(true);
  } else {
    if (looks_small) {
      const auto start = Clock::now();
      // Reading the clock costs as much as an empty core, so it is read ever more rarely.
      for (std::uint32_t done = 1; const auto core = claim(); ++done) {
        run_and_finish(*core);
        if ((done & (done - 1)) == 0 && Clock::now() - start > kSmallLaunchTime) break;
      }
    }
    if (has_unstarted() || any_waited_) {
      const std::uint32_t available = available_threads();
      const std::uint32_t limit = threads == 0 ? available : std::min(threads, available);
      if (std::uint32_t before = 1; limit_.compare_exchange_strong(before, limit) && limit > 1) {
        if (!any_waited_) deal_stretches(limit);
        spread(limit == available ? cores_ : limit, limit != available);
      }
      // Also for any core that a task left behind because it found every turn taken.
      work(true);
    }
  }
  if (!any_waited_) return;
  std::unique_lock lock(mutex_);
  hand_out_turns();
  // A core gives up its turn before it takes the lock, and may then start more stand-ins.
  all_done_.wait(lock, [&] { return !has_unstarted() && running() == 0 && waiting_.empty(); });
  lock.unlock();
  for (std::thread& thread : stand_ins_) thread.join();
}

void Scheduler::spread(std::uint32_t tasks, bool until_none_left) {
  if (uses_own_threads()) {
    std::vector<std::jthread> helpers;
    for (std::uint32_t i = 1; i < std::min(limit_.load(), cores_); ++i)
      helpers.emplace_back([this] { work(true); });
    return work(true);
  }
  // Isolated both ways: the caller's tasks do not run inside the launch, nor cancel it.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(
        0U, tasks, [&](std::uint32_t) { work(until_none_left); }, tbb::simple_partitioner(),
        context);
  });
}

// No core is running.
void Scheduler::deal_stretches(std::uint32_t count) {
  const std::uint64_t first = turns_.load().started;
  stretches_ = std::vector<Stretch>(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    stretches_[i].next = static_cast<std::uint32_t>(first + (cores_ - first) * i / count);
    stretches_[i].end = static_cast<std::uint32_t>(first + (cores_ - first) * (i + 1) / count);
  }
}

// The caller holds a turn, so some stretch has a core left for it.
std::uint32_t Scheduler::take_from_stretches() {
  for (std::size_t i = std::max(tbb::this_task_arena::current_thread_index(), 0);; ++i) {
    Stretch& stretch = stretches_[i % stretches_.size()];
    if (stretch.next.load(std::memory_order_relaxed) >= stretch.end) continue;
    if (const std::uint32_t core = stretch.next++; core < stretch.end) return core;
  }
}

std::optional<std::uint32_t> Scheduler::claim() {
  for (Turns seen = turns_; seen.started < cores_ && seen.running < limit_ && wanted_ != 0;) {
    if (turns_.compare_exchange_weak(seen, {seen.started + 1, seen.running + 1})) {
      return stretches_.empty() ? seen.started : take_from_stretches();
    }
  }
  return std::nullopt;
}

void Scheduler::add_running(int change) {
  for (Turns seen = turns_;
       !turns_.compare_exchange_weak(seen, {seen.started, seen.running + change});) {
  }
}

void Scheduler::work(bool until_none_left) {
  while (const auto core = claim()) {
    run_and_finish(*core);
    if (!until_none_left) return;
  }
}

// Once cores wait, turns go by hand_out_turns, which may give this thread further cores.
void Scheduler::run_and_finish(std::uint32_t first) {
  for (std::optional<std::uint32_t> core = first; core;) {
    if (*core < wanted_) run_core_(*core);
    core.reset();
    add_running(-1);
    if (!any_waited_) return;
    const std::lock_guard lock(mutex_);
    note_news();
    hand_out_turns(&core);
  }
}

void Scheduler::wait(const WaitReason& reason, const std::function<bool()>& ready) {
  const GlobalsPutAside aside;
  std::unique_lock lock(mutex_);
  note_news();
  if (ready()) return;
  Waiter waiter{&reason, &ready};
  park(lock, waiter);
}

void Scheduler::signal(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  note_news();
  change();
  if (any_waited_) hand_out_turns();
}

void Scheduler::note_news() {
  ++news_;
  idle_yields_ = 0;
  stuck_yields_.clear();
}

void Scheduler::yield(const WaitReason& reason, Activity activity) {
  const GlobalsPutAside aside;
  std::unique_lock lock(mutex_);
  const std::function<bool()> has_news = [this, seen = news_] { return news_ != seen; };
  Waiter waiter{&reason, nullptr};
  if (activity == Activity::Working) {
    note_news();
    return park(lock, waiter);
  }
  idle_yields_ = std::min(idle_yields_ + 1, kMostIdleYields);
  std::uint32_t& stuck = stuck_yields_[std::this_thread::get_id()];
  const bool is_stuck = activity == Activity::Stuck && !outsiders_may_write();
  stuck = is_stuck || idle_yields_ == kMostIdleYields ? stuck + 1 : 0;
  const auto all_stuck = std::ranges::count_if(
      stuck_yields_, [](const auto& core) { return core.second >= kLeastStuckYields; });
  const auto blocked = std::ranges::count_if(
      waiting_, [](const Waiter* other) { return other->ready != nullptr && !(*other->ready)(); });
  if (stuck >= kLeastStuckYields &&
      static_cast<std::size_t>(all_stuck + blocked) == running() + waiting_.size()) {
    if (TimedWait::expire_shortest(message("core {} {} at {}", reason.core.block_index, reason.text,
                                           to_string(reason.site)))) {
      note_news();  // the host may now set the flag
    } else {
      // Another core may be at work again by now, so this one only starts to wait. It is a deadlock
      // once they all do.
      waiter.ready = &has_news;
      stuck_yields_.erase(std::this_thread::get_id());
    }
  }
  park(lock, waiter);
}

void Scheduler::park(std::unique_lock<std::mutex>& lock, Waiter& waiter) {
  if (cancelled_) throw Cancelled{};
  any_waited_ = true;
  add_running(-1);
  waiting_.push_back(&waiter);
  hand_out_turns();
  waiter.wake.wait(lock, [&] { return waiter.released; });
  if (cancelled_) throw Cancelled{};
}

// Cores that can go on come first, then cores not yet started, then cores that only poll.
bool Scheduler::hand_out_turn(std::optional<std::uint32_t>* for_this_thread) {
  auto next = std::ranges::find_if(waiting_, [](const Waiter* waiter) {
    return waiter->ready != nullptr && (*waiter->ready)();
  });
  if (next == waiting_.end() && has_unstarted() && waiting_.size() < kMostWaiting) {
    const auto core = claim();
    if (!core) return true;  // another thread was quicker
    if (for_this_thread != nullptr && !*for_this_thread) {
      *for_this_thread = core;
      return true;
    }
    try {
      stand_ins_.emplace_back([this, core] { run_and_finish(*core); });
    } catch (const std::system_error& error) {
      add_running(-1);
      declare_deadlock(message("no thread can be started for the next core: {}", error.what()));
    }
    return true;
  }
  if (next == waiting_.end()) next = std::ranges::find(waiting_, nullptr, &Waiter::ready);
  if (next == waiting_.end()) return false;
  release(next - waiting_.begin());
  return true;
}

void Scheduler::hand_out_turns(std::optional<std::uint32_t>* for_this_thread) {
  std::uint32_t at_work = running();
  while (at_work < limit_ && hand_out_turn(for_this_thread)) at_work = running();
  // A core that has finished since it was counted comes here itself.
  if (at_work != 0 || running() != 0) return;
  if (waiting_.empty()) return all_done_.notify_all();
  declare_deadlock(
      has_unstarted()
          ? message("{} cores wait at once, far more than a device runs", waiting_.size())
          : message("no core can go on: {} of {} wait, and {} have finished", waiting_.size(),
                    cores_, cores_ - waiting_.size()));
}

void Scheduler::release(std::size_t index) {
  Waiter& waiter = *waiting_[index];
  waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(index));
  add_running(1);
  waiter.released = true;
  waiter.wake.notify_one();
}

void Scheduler::release_all() {
  cancelled_ = true;
  while (!waiting_.empty()) release(waiting_.size() - 1);
}

void Scheduler::cancel(std::uint32_t first_unwanted) {
  const std::lock_guard lock(mutex_);
  wanted_ = std::min(wanted_.load(), first_unwanted);
  release_all();
}

void Scheduler::declare_deadlock(std::string text) {
  const auto is_cube = [](const Waiter* waiter) {
    return waiter->reason->core.kind == detail::CoreKind::Cube;
  };
  std::ranges::sort(waiting_, {}, [&](const Waiter* waiter) {
    return std::pair(is_cube(waiter), waiter->reason->core.block_index);
  });
  std::map<std::pair<bool, std::string>, std::vector<std::uint32_t>> groups;
  for (const Waiter* waiter : waiting_) {
    const WaitReason& reason = *waiter->reason;
    groups[{is_cube(waiter), reason.text + " at " + to_string(reason.site)}].push_back(
        reason.core.block_index);
  }
  deadlock_ = make_fault(FaultId::Deadlock, Site::nowhere(), std::move(text));
  if (!waiting_.empty()) {
    const WaitReason& first = *waiting_.front()->reason;
    deadlock_->file = first.site.file;
    deadlock_->line = first.site.line;
    deadlock_->core = static_cast<std::int32_t>(first.core.block_index);
    deadlock_->on_cube_core = is_cube(waiting_.front());
  }
  for (const auto& [group, indices] : groups) {
    deadlock_->notes.push_back(
        message("{}core {}: {}", group.first ? "cube " : "", list_ranges(indices), group.second));
  }
  wanted_ = 0;
  release_all();
}

}  // namespace hostcore
