#include "base/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "base/message.h"
#include "base/trap.h"

namespace hostcore {
namespace {

struct sigaction hosts_actions[NSIG];
std::atomic<bool> has_crash_handlers = false;

bool is_function(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(signal, &action, &hosts_actions[signal]);
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = hosts_actions[signal];
  if (!is_function(action)) {
    sigaction(signal, &action, nullptr);
    std::raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (!handle_trap(signal, *info, context)) pass_on(signal, info, context);
}

// The handler may run on any thread, while the scope ends on the main one.
enum class Interrupt : std::uint8_t { Off, Armed, Stopping, Stopped };
std::atomic<Interrupt> interrupt = Interrupt::Off;
std::atomic<bool> has_deferred_interrupt = false;

void on_interrupt(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  pass_on(signal, info, context);
  if (auto armed = Interrupt::Armed;
      interrupt.compare_exchange_strong(armed, Interrupt::Stopping)) {
    stop_kernels();
    interrupt = Interrupt::Stopped;
  }
  errno = saved_errno;
}

// A draft that finds no free slot is still removed by its destructor.
std::atomic<const char*> drafts[256];

void on_termination(int signal, siginfo_t* info, void* context) {
  for (const auto& draft : drafts) {
    if (const char* path = draft) unlink(path);
  }
  pass_on(signal, info, context);
}

void point_standard_output_at(int descriptor) {
  std::cout.flush();
  std::fflush(stdout);
  dup2(descriptor, STDOUT_FILENO);
}

std::atomic<int> failure_status = 0;
std::atomic<const char*> failure_reason = nullptr;
std::atomic<void (*)()> finisher = nullptr;
bool exits_with_zero = false;
bool is_child = false;

// The priority makes this run after the library's other destructors, which may still fail.
[[gnu::destructor(101)]] void end_process() {
  if (const auto finish = finisher.load()) finish();
  if (!exits_with_zero || failure_reason == nullptr) return;
  std::cout.flush();
  std::fprintf(stderr, "hostcore: %s, so the exit status is %d\n", failure_reason.load(),
               failure_status.load());
  std::fflush(nullptr);
  _exit(failure_status);
}

std::atomic<ForkSafeMutex*> fork_safe_mutexes = nullptr;
thread_local ForkSafeMutex* locked_for_fork = nullptr;

void unlock_up_to(const ForkSafeMutex* end) {
  for (ForkSafeMutex* mutex = locked_for_fork; mutex != end; mutex = mutex->next) mutex->unlock();
}

// Other threads take these in any order, so this backs off when one is taken.
void lock_all() {
  for (;; std::this_thread::yield()) {
    ForkSafeMutex* mutex = locked_for_fork = fork_safe_mutexes;
    while (mutex != nullptr && mutex->try_lock()) mutex = mutex->next;
    if (mutex == nullptr) return;
    unlock_up_to(mutex);
  }
}

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(
      lock_all, [] { unlock_up_to(nullptr); },
      [] {
        unlock_up_to(nullptr);
        is_child = true;
        failure_reason = nullptr;
        finisher = nullptr;
        for (auto& draft : drafts) draft = nullptr;
      });
}

}  // namespace

void catch_crashes() {
  if (has_crash_handlers) return;
  static std::once_flag once;
  std::call_once(once, [] {
    prepare_traps();
    // The handler leaves by a jump, which would keep the signal blocked but for SA_NODEFER.
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU})
      install(signal, on_crash, SA_ONSTACK | SA_NODEFER);
    has_crash_handlers = true;
  });
}

bool catches_crashes() { return has_crash_handlers; }

int thread_id() { return static_cast<int>(syscall(SYS_gettid)); }

InterruptScope::InterruptScope() {
  thread_local const bool is_main_thread = thread_id() == getpid();
  if (!is_main_thread || !has_crash_handlers || interrupt != Interrupt::Off) return;
  // Installed anew each time, since the host may have set another handler meanwhile.
  interrupt = Interrupt::Armed;
  install(SIGINT, on_interrupt, 0);
  is_active_ = is_function(hosts_actions[SIGINT]);
  if (is_active_) return;
  sigaction(SIGINT, &hosts_actions[SIGINT], nullptr);
  interrupt = Interrupt::Off;
}

InterruptScope::~InterruptScope() {
  if (!is_active_) return;
  sigaction(SIGINT, &hosts_actions[SIGINT], nullptr);
  if (auto armed = Interrupt::Armed; interrupt.compare_exchange_strong(armed, Interrupt::Off))
    return;
  while (interrupt == Interrupt::Stopping) std::this_thread::yield();
  resume_kernels();
  interrupt = Interrupt::Off;
}

void defer_first_interrupt() {
  install(
      SIGINT,
      [](int, siginfo_t*, void*) {
        has_deferred_interrupt = true;
        hosts_actions[SIGINT] = {};
        std::signal(SIGINT, SIG_DFL);
      },
      SA_RESTART);
}

bool was_interrupted() { return has_deferred_interrupt; }

void remove_drafts_on_termination() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction before {};
    if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
      install(signal, on_termination, SA_NODEFER);
  }
}

DraftName::DraftName(const std::string& target) {
  static std::atomic<unsigned> count;
  do {
    path_ =
        message("{}.hostcore-{}-{}", target.substr(0, target.rfind('/') + 1), getpid(), count++);
  } while (access(path(), F_OK) == 0);
  for (auto& draft : drafts) {
    if (const char* none = nullptr; draft.compare_exchange_strong(none, path())) break;
  }
}

DraftName::~DraftName() {
  const int saved_errno = errno;
  unlink(path());
  errno = saved_errno;
  for (auto& draft : drafts) {
    if (draft == path()) draft = nullptr;
  }
}

StandardOutputDiversion::StandardOutputDiversion(To to)
    : saved_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int nowhere = to == To::Nowhere ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
  point_standard_output_at(nowhere >= 0 ? nowhere : STDERR_FILENO);
  if (nowhere >= 0) close(nowhere);
}

StandardOutputDiversion::~StandardOutputDiversion() {
  point_standard_output_at(saved_);
  close(saved_);
}

void watch_exit_status() {
  static std::once_flag once;
  std::call_once(
      once, [] { on_exit([](int status, void*) { exits_with_zero = status == 0; }, nullptr); });
}

void fail_at_exit(int status, const char* reason) {
  if (const char* none = nullptr; failure_reason.compare_exchange_strong(none, reason))
    failure_status = status;
}

void finish_at_exit(void (*finish)()) {
  watch_exit_status();
  finisher = finish;
}

void reset_in_forked_child(void (*reset)()) { pthread_atfork(nullptr, nullptr, reset); }

bool is_forked_child() { return is_child; }

ForkSafeMutex::ForkSafeMutex() : next(fork_safe_mutexes) {
  while (!fork_safe_mutexes.compare_exchange_weak(next, this)) {
  }
}

}  // namespace hostcore
