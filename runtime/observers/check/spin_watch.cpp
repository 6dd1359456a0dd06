#include "observers/check/spin_watch.h"

#include <pthread.h>
#include <unistd.h>

namespace hostcore::check {
namespace {

// Cores can wait for each other only if the chip runs them all at once.
constexpr std::uint32_t kMostCores = 128;
constexpr auto kTimeBetweenLooks = std::chrono::milliseconds(10);
// In the core's own CPU time, so that a busy host does not change the order of cores.
constexpr double kSecondsUntilFirstLoan = 0.1;

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace

// One thread for the process: on a busy host, joining one would take longer than a small launch.
class SpinWatch::Watcher {
 public:
  // Never destroyed. A forked child has none of its parent's threads, and gets its own.
  static Watcher& get() {
    static std::atomic<Watcher*> current = nullptr;
    Watcher* seen = current;
    if (seen != nullptr && seen->process_ == getpid()) return *seen;
    auto* fresh = new Watcher;
    std::thread([fresh] { fresh->run(); }).detach();
    current = fresh;
    return *fresh;
  }

  void add(SpinWatch* watch) {
    const std::lock_guard lock(mutex_);
    watches_.push_back(watch);
    has_work_.notify_one();
  }
  void remove(SpinWatch* watch) {
    const std::lock_guard lock(mutex_);
    std::erase(watches_, watch);
  }

 private:
  [[noreturn]] void run() {
    for (;;) {
      std::this_thread::sleep_for(kTimeBetweenLooks);
      std::unique_lock lock(mutex_);
      has_work_.wait(lock, [&] { return !watches_.empty(); });
      for (SpinWatch* watch : watches_) {
        const std::lock_guard watch_lock(watch->mutex_);
        for (std::uint32_t slot = 0; slot < watch->cores_.size(); ++slot) watch->look_at(slot);
      }
    }
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<SpinWatch*> watches_;
};

SpinWatch::SpinWatch(Team& team)
    : team_(team), cores_(team.cores() > 1 && team.cores() <= kMostCores ? team.cores() : 0) {
  if (cores_.empty()) return;
  watcher_ = &Watcher::get();
  watcher_->add(this);
}

SpinWatch::~SpinWatch() {
  if (watcher_ != nullptr) watcher_->remove(this);
}

void SpinWatch::begin_core(std::uint32_t slot) {
  if (cores_.empty()) return;
  clockid_t clock = CLOCK_MONOTONIC;
  pthread_getcpuclockid(pthread_self(), &clock);
  cores_[slot].cpu_clock = clock;
  leave_runtime(slot);
}

void SpinWatch::look_at(std::uint32_t slot) {
  WatchedCore& core = cores_[slot];
  std::uint64_t state = core.state;
  if (state == kInRuntime || core.is_lent) return;
  const double now = seconds_on(core.cpu_clock);
  if (state != core.seen_state) {
    core.seen_state = state;
    core.seen_at = now;
    return;
  }
  if (!has_lent_ && now - core.seen_at < kSecondsUntilFirstLoan / 2) return;
  if (!may_lend_.exchange(true)) {
    core.seen_at = seconds_on(core.cpu_clock);
    return;
  }
  if (!core.state.compare_exchange_strong(state, kLent)) return;
  has_lent_ = true;
  core.is_lent = true;
  core.lender = std::jthread([this, slot, state] { lend_turn(slot, state); });
}

void SpinWatch::lend_turn(std::uint32_t slot, std::uint64_t state) {
  try {
    team_.scheduler().yield({team_.identity_of(slot), Site::nowhere(), "makes no API call"});
  } catch (const Cancelled&) {
    // The turn is back all the same, and the core stops when it next waits.
  }
  const std::lock_guard lock(mutex_);
  std::uint64_t if_still_spinning = kLent;
  cores_[slot].state.compare_exchange_strong(if_still_spinning, state);
  cores_[slot].is_lent = false;
  changed_.notify_all();
}

void SpinWatch::wait_for_turn(WatchedCore& core) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !core.is_lent; });
}

}  // namespace hostcore::check
