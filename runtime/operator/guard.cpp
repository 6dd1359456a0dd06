#include "operator/guard.h"

#include <pthread.h>
#include <unistd.h>

#include <ctime>
#include <exception>
#include <memory>
#include <mutex>

#include "base/loaded_object.h"
#include "base/process.h"
#include "base/trap.h"
#include "operator/text.h"

namespace hostcore::project {
namespace {

constexpr int kMostSeconds = 10;

// The code under it may fork, so the child gets a new mutex and fork does not wait for this one.
std::mutex& host_code_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&mutex); });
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
  const std::string at = place.file.empty() ? "" : text(" at ", place.file, ":", place.line);
  switch (trap.cause) {
    case Trap::Cause::Division:
      return "divides by zero" + at;
    case Trap::Cause::Abort:
      return "aborts" + at;
    case Trap::Cause::OutOfTime:
      return text("does not return within ", kMostSeconds, " s of processor time", at);
    case Trap::Cause::StackOverflow:
      return "crashes on a stack overflow" + at;
    case Trap::Cause::BadInstruction:
      return text("crashes", at, "; a function may lack its return statement");
    default:
      return text("crashes on a bad address", at,
                  "; an absent input or attribute is a null pointer");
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
    refuse(what, " fails: ", error.what());
  } catch (...) {
    refuse(what, " throws an exception");
  }
  if (trap != nullptr) refuse(what, " ", describe(*trap));
}

}  // namespace hostcore::project
