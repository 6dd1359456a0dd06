#include "base/trap.h"

#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <memory>

#include "base/loaded_object.h"

namespace hostcore {
namespace {

// One call of run_trapping.
struct Scope {
  explicit Scope(UserCode code);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  const UserCode kind;
  Scope* const outer;
  volatile bool is_leaving = false;
  sigjmp_buf way_out;
};

[[gnu::tls_model("initial-exec")]] thread_local Scope* scope = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local Trap* last_trap = nullptr;

Scope::Scope(UserCode code) : kind(code), outer(scope) { scope = this; }
Scope::~Scope() { scope = outer; }

// Never freed, so that a signal handler can walk the list.
struct KernelCode {
  AddressRange pages;
  KernelCode* next;
};

std::atomic<KernelCode*> kernel_code = nullptr;
std::atomic<bool> are_kernels_stopped = false;
std::atomic<bool> has_handlers = false;

// What a thread needs in order to survive a trap. The handler has a stack of its own, since the
// thread's may be what ran out.
class ThreadState {
 public:
  ThreadState() {
    last_trap = &trap_;
    stack_t current{};
    if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
    stack_ = std::make_unique_for_overwrite<char[]>(kStackBytes);
    const stack_t own{.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kStackBytes};
    sigaltstack(&own, nullptr);
  }

  ~ThreadState() {
    stack_t current{};
    if (sigaltstack(nullptr, &current) != 0 || current.ss_sp != stack_.get()) return;
    current.ss_flags = SS_DISABLE;
    sigaltstack(&current, nullptr);
  }

 private:
  static constexpr std::size_t kStackBytes = 96 << 10;

  Trap trap_{};
  std::unique_ptr<char[]> stack_;
};

[[gnu::noinline]] void prepare_thread() { thread_local const ThreadState state; }

void set_protection(const KernelCode& code, int protection) {
  mprotect(reinterpret_cast<void*>(code.pages.begin), code.pages.end - code.pages.begin,
           protection);
}

const KernelCode* kernel_code_at(std::uintptr_t address) {
  const KernelCode* code = kernel_code;
  while (code != nullptr && !code->pages.contains(address)) code = code->next;
  return code;
}

struct StoppedAt {
  std::uintptr_t instruction;
  std::uintptr_t stack;
};

StoppedAt position_in(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  return {static_cast<std::uintptr_t>(registers.gregs[REG_RIP]),
          static_cast<std::uintptr_t>(registers.gregs[REG_RSP])};
#else
  return {registers.pc, registers.sp};
#endif
}

// Code that is compiled while a kernel runs has no unwind tables, but no stack frame either. So the
// unwinder can start from its caller. The thread never goes back to the context.
std::uintptr_t move_to_caller(const void* context) {
  mcontext_t& registers = static_cast<ucontext_t*>(const_cast<void*>(context))->uc_mcontext;
#ifdef __x86_64__
  registers.gregs[REG_RIP] = *reinterpret_cast<const greg_t*>(registers.gregs[REG_RSP]);
  registers.gregs[REG_RSP] += sizeof(greg_t);
#else
  registers.pc = registers.regs[30];
#endif
  return position_in(context).instruction;
}

Trap::Cause cause_of(int signal, std::uintptr_t address, const StoppedAt& position) {
  constexpr std::uintptr_t kBelowStackPointer = 4096;
  if (signal == SIGFPE) return Trap::Cause::Division;
  if (signal == SIGABRT) return Trap::Cause::Abort;
  if (signal == SIGXCPU) return Trap::Cause::OutOfTime;
  if (signal == SIGILL || signal == SIGTRAP) return Trap::Cause::BadInstruction;
  const bool is_in_stack = address + kBelowStackPointer >= position.stack &&
                           address < reinterpret_cast<std::uintptr_t>(scope);
  return is_in_stack ? Trap::Cause::StackOverflow : Trap::Cause::BadAddress;
}

// Walking a damaged stack may crash in turn, and then the first frame is all that is known.
void record_frames(Trap& trap) {
  void* frames[Trap::kMostFrames];
  void** const end = frames + backtrace(frames, Trap::kMostFrames);
  void** const first = std::find(frames, end, trap.frames[0]);
  if (first == end) return;
  trap.frame_count = static_cast<int>(std::copy(first, end, trap.frames) - trap.frames);
}

bool is_users_signal(int signal, const siginfo_t& info) {
  if (scope == nullptr || last_trap == nullptr) return false;
  if (signal == SIGXCPU) return scope->kind == UserCode::Host && info.si_code == SI_TIMER;
  // A kernel's assert does not abort. The C library does, over a damaged heap that it has locked.
  if (signal == SIGABRT && scope->kind == UserCode::Kernel) return false;
  // abort, and a handler that was installed over ours, raise the signal themselves.
  return info.si_code > 0 || (info.si_code == SI_TKILL && info.si_pid == getpid());
}

}  // namespace

const Trap* run_trapping(UserCode kind, void (*body)(const void*), const void* context) {
  if (last_trap == nullptr && (kind == UserCode::Host || has_handlers)) prepare_thread();
  if (kind == UserCode::Kernel && are_kernels_stopped) {
    static constexpr Trap kNeverStarted{.cause = Trap::Cause::Interrupt};
    return &kNeverStarted;
  }
  Scope here(kind);
  if (sigsetjmp(here.way_out, 0) != 0) return last_trap;
  body(context);
  return nullptr;
}

void leave_for_division(const char* file, unsigned line) {
  if (scope == nullptr) return;
  prepare_thread();
  *last_trap = {.cause = Trap::Cause::Division, .file = file, .line = line};
  siglongjmp(scope->way_out, 1);
}

void leave_for_mistake(const char* reason, const char* file, unsigned line) {
  if (scope == nullptr) return;
  prepare_thread();
  *last_trap = {.cause = Trap::Cause::Mistake, .file = file, .line = line, .reason = reason};
  siglongjmp(scope->way_out, 1);
}

const void* base_of_user_stack() { return scope; }

void note_kernel_library(const void* address) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (const AddressRange& range : loaded_object_at(address).code) {
    if (kernel_code_at(range.begin) != nullptr) continue;
    auto* code = new KernelCode{{range.begin / page * page, range.end}, kernel_code};
    while (!kernel_code.compare_exchange_weak(code->next, code)) {
    }
  }
}

bool kernels_are_stopped() { return are_kernels_stopped; }

void prepare_traps() {
  // The first call loads the unwinder, which a handler must not do.
  void* frame = nullptr;
  backtrace(&frame, 1);
  has_handlers = true;
}

bool handle_trap(int signal, const siginfo_t& info, const void* context) {
  const StoppedAt position = position_in(context);
  const auto address = reinterpret_cast<std::uintptr_t>(info.si_addr);
  const KernelCode* stopped = signal == SIGSEGV && address == position.instruction
                                  ? kernel_code_at(position.instruction)
                                  : nullptr;
  if (!is_users_signal(signal, info)) {
    // The loader may call into a kernel's library, and has to get through.
    if (stopped != nullptr) set_protection(*stopped, PROT_READ | PROT_EXEC);
    return stopped != nullptr;
  }
  if (!scope->is_leaving) {
    scope->is_leaving = true;
    *last_trap = {
        .cause = stopped != nullptr ? Trap::Cause::Interrupt : cause_of(signal, address, position),
        .address = info.si_addr,
        .frame_count = 1,
        .frames = {reinterpret_cast<void*>(position.instruction)}};
    record_frames(*last_trap);
    if (last_trap->frame_count == 1 && last_trap->cause == Trap::Cause::BadAddress &&
        address != position.instruction) {
      Trap from_caller = *last_trap;
      from_caller.frames[0] = reinterpret_cast<void*>(move_to_caller(context));
      record_frames(from_caller);
      if (from_caller.frame_count > 1) *last_trap = from_caller;
    }
  }
  // A handler that calls ours, such as ThreadSanitizer's, may have blocked signals, and never
  // returns to unblock them.
  pthread_sigmask(SIG_SETMASK, &static_cast<const ucontext_t*>(context)->uc_sigmask, nullptr);
  siglongjmp(scope->way_out, 1);
}

void stop_kernels() {
  are_kernels_stopped = true;
  for (const KernelCode* code = kernel_code; code != nullptr; code = code->next)
    set_protection(*code, PROT_READ);
}

void resume_kernels() {
  for (const KernelCode* code = kernel_code; code != nullptr; code = code->next)
    set_protection(*code, PROT_READ | PROT_EXEC);
  are_kernels_stopped = false;
}

}  // namespace hostcore
