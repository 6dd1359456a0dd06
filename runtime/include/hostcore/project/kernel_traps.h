#pragma once

// Turns a kernel's integer division by zero, and a missing return statement, into a fault at its
// line, on any processor. After the second, optimised code would run on into whatever follows.
//
// Kernels are compiled with -fsanitize for the two and linked without its library. The compiler
// takes the handlers for ones that cannot throw, so they jump out of the kernel first.

#include <csetjmp>

#include "hostcore/detail/instruction.h"

namespace hostcore::project {

struct SourceLocation {
  const char* file;
  unsigned line;
};

// A core never moves between threads.
inline thread_local std::jmp_buf* trap_exit = nullptr;
inline thread_local const SourceLocation* trap_place = nullptr;
inline thread_local const char* trap_message = nullptr;

inline void leave_kernel(const SourceLocation* where, const char* message) {
  trap_place = where;
  trap_message = message;
  if (trap_exit != nullptr) std::longjmp(*trap_exit, 1);
}

[[gnu::used, gnu::visibility("hidden")]] inline void on_division(
    const SourceLocation* where) __asm__("__ubsan_handle_divrem_overflow");
inline void on_division(const SourceLocation* where) {
  leave_kernel(where, "an integer is divided by zero");
}

[[gnu::used, gnu::visibility("hidden")]] inline void on_missing_return(
    const SourceLocation* where) __asm__("__ubsan_handle_missing_return");
inline void on_missing_return(const SourceLocation* where) {
  leave_kernel(where, "this function ends without returning a value; return one, or make it void");
  __builtin_trap();
}

template <class Kernel>
[[gnu::noinline]] void call_apart(const Kernel& kernel) {
  kernel();
}

template <class Kernel>
void catch_traps(const Kernel& kernel) {
  std::jmp_buf exit;
  struct Scope {
    ~Scope() { trap_exit = nullptr; }
  } const scope;
  trap_exit = &exit;
  if (setjmp(exit) != 0) {
    detail::fail(FaultId::ParameterRange, detail::Site::here(trap_place->file, trap_place->line),
                 trap_message);
  }
  call_apart(kernel);
}

}  // namespace hostcore::project
