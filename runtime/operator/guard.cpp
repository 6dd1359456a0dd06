#include "operator/guard.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <exception>
#include <iterator>
#include <mutex>

#include "operator/text.h"

namespace hostcore::project {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU};
constexpr int kDivision = -1;
constexpr int kMostSeconds = 10;

// The mutex covers all of these.
std::mutex guard_mutex;
std::atomic<long> guarded_thread = 0;
sigjmp_buf way_out;
struct sigaction outer_actions[std::size(kSignals)];
volatile int cause = 0;
const char* division_file = "";
unsigned division_line = 0;

std::atomic<bool> diverts_output = false;
std::atomic<int> running_kernels = 0;

long this_thread() { return syscall(SYS_gettid); }

void on_signal(int signal, siginfo_t* info, void* context) {
  if (guarded_thread == this_thread()) {
    cause = signal;
    siglongjmp(way_out, 1);
  }
  // Another thread's signal is the application's business.
  for (std::size_t i = 0; i < std::size(kSignals); ++i) {
    const struct sigaction& outer = outer_actions[i];
    if (kSignals[i] != signal) continue;
    if (outer.sa_handler == SIG_DFL || outer.sa_handler == SIG_IGN) {
      sigaction(signal, &outer, nullptr);
      std::raise(signal);
    } else if ((outer.sa_flags & SA_SIGINFO) != 0) {
      outer.sa_sigaction(signal, info, context);
    } else {
      outer.sa_handler(signal);
    }
  }
}

// The handler is reset on entry, so the signal then takes its usual course.
void on_crash(int signal) {
  constexpr std::string_view kText =
      "hostcore: error: the kernel crashed; most likely a raw pointer or an array index is out "
      "of range, or an absent optional input is read\n";
  if (running_kernels != 0) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kText.data(), kText.size());
  }
  std::raise(signal);
}

class SignalScope {
 public:
  SignalScope() {
    // A stack of its own lets the handler run after endless recursion.
    alignas(16) static char stack[1 << 17];
    const stack_t own{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof(stack)};
    sigaltstack(&own, &outer_stack_);
    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t i = 0; i < std::size(kSignals); ++i)
      sigaction(kSignals[i], &action, &outer_actions[i]);

    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGXCPU;
    event._sigev_un._tid = static_cast<pid_t>(this_thread());
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    const itimerspec limit{.it_interval = {}, .it_value = {kMostSeconds, 0}};
    if (has_timer_) timer_settime(timer_, 0, &limit, nullptr);
  }

  ~SignalScope() {
    if (has_timer_) timer_delete(timer_);
    guarded_thread = 0;
    for (std::size_t i = 0; i < std::size(kSignals); ++i)
      sigaction(kSignals[i], &outer_actions[i], nullptr);
    sigaltstack(&outer_stack_, nullptr);
  }

 private:
  stack_t outer_stack_{};
  timer_t timer_{};
  bool has_timer_ = false;
};

class OutputScope {
 public:
  OutputScope() {
    if (!diverts_output) return;
    std::fflush(stdout);
    output_ = dup(STDOUT_FILENO);
    if (output_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  ~OutputScope() {
    if (output_ < 0) return;
    std::fflush(stdout);
    dup2(output_, STDOUT_FILENO);
    close(output_);
  }

 private:
  int output_ = -1;
};

[[gnu::noinline]] bool completes(const std::function<void()>& code) {
  if (sigsetjmp(way_out, 1) != 0) return false;
  guarded_thread = this_thread();
  code();
  return true;
}

std::string describe_cause() {
  switch (cause) {
    case kDivision:
      return text("divides by zero at ", division_file, ":", division_line);
    case SIGFPE:
      return "divides by zero";
    case SIGABRT:
      return "aborts";
    case SIGXCPU:
      return text("does not return within ", kMostSeconds, " s of processor time");
    case SIGILL:
    case SIGTRAP:
      return "crashes; a function may lack its return statement";
    default:
      return "crashes on a bad address; an absent input or attribute is a null pointer";
  }
}

}  // namespace

void run_guarded(const std::string& what, const std::function<void()>& code) {
  const std::lock_guard lock(guard_mutex);
  const OutputScope output;
  const SignalScope signals;
  try {
    if (completes(code)) return;
  } catch (const std::exception& error) {
    refuse(what, " fails: ", error.what());
  } catch (...) {
    refuse(what, " throws an exception");
  }
  refuse(what, " ", describe_cause());
}

void report_division(const char* file, unsigned line) {
  if (guarded_thread != this_thread()) return;
  division_file = file;
  division_line = line;
  cause = kDivision;
  siglongjmp(way_out, 1);
}

KernelCrashScope::KernelCrashScope() {
  static std::once_flag once;
  std::call_once(once, [] {
    const std::lock_guard lock(guard_mutex);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
      action.sa_handler = on_crash;
      action.sa_flags = static_cast<int>(SA_RESETHAND);
      sigaction(signal, &action, nullptr);
    }
  });
  ++running_kernels;
}

KernelCrashScope::~KernelCrashScope() { --running_kernels; }

void divert_guarded_output() { diverts_output = true; }

}  // namespace hostcore::project
