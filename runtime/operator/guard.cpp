#include "operator/guard.h"

#include <unistd.h>

#include <ctime>
#include <exception>
#include <memory>
#include <mutex>

#include "base/loaded_object.h"
#include "base/message.h"
#include "base/process.h"
#include "base/trap.h"

namespace hostcore::project {
namespace {

constexpr int kMostSeconds = 10;

// The code under it may fork, so the child gets a new mutex and fork does not wait for this one.
std::mutex& host_code_mutex() {
  static std::mutex mutex = [] {
    reset_in_forked_child([] { std::construct_at(&mutex); });
    return std::mutex();
  }();
  return mutex;
}

// Sends this thread SIGXCPU once it has run for too long.
class TimeLimit {
 public:
  TimeLimit() {
    if (!catches_crashes()) return;
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGXCPU;
    event._sigev_un._tid = thread_id();
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    const itimerspec limit{.it_interval = {}, .it_value = {kMostSeconds, 0}};
    if (has_timer_) timer_settime(timer_, 0, &limit, nullptr);
  }
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit() {
    if (has_timer_) timer_delete(timer_);
  }

 private:
  timer_t timer_{};
  bool has_timer_ = false;
};

std::string describe(const Trap& trap) {
  const SourceLine place = users_line_of(trap);
  const std::string at = place.file.empty() ? "" : message(" at {}:{}", place.file, place.line);
  switch (trap.cause) {
    case Trap::Cause::Division:
      return "divides by zero" + at;
    case Trap::Cause::Abort:
      return "aborts" + at;
    case Trap::Cause::OutOfTime:
      return message("does not return within {} s of processor time{}", kMostSeconds, at);
    case Trap::Cause::StackOverflow:
      return "crashes on a stack overflow" + at;
    case Trap::Cause::BadInstruction:
      return message("crashes{}; a function may lack its return statement", at);
    default:
      return message("crashes on a bad address{}; an absent input or attribute is a null pointer",
                     at);
  }
}

}  // namespace

void run_guarded(const std::string& what, const std::function<void()>& code) {
  const std::lock_guard lock(host_code_mutex());
  const Trap* trap = nullptr;
  try {
    const TimeLimit limit;
    trap = run_trapping(
        UserCode::Host, [](const void* call) { (*static_cast<decltype(&code)>(call))(); }, &code);
  } catch (const std::exception& error) {
    reject("{} fails: {}", what, error.what());
  } catch (...) {
    reject("{} throws an exception", what);
  }
  if (trap != nullptr) reject("{} {}", what, describe(*trap));
}

}  // namespace hostcore::project
