#pragma once

// Turns a kernel's integer division by zero into a fault at its line, on any processor.
//
// Kernels are compiled with -fsanitize=integer-divide-by-zero and linked without its library. The
// compiler takes the handler for one that cannot throw, so it jumps out of the kernel first.

#include <csetjmp>

#include "hostcore/detail/instruction.h"

namespace hostcore::project {

struct SourceLocation {
  const char* file;
  unsigned line;
};

// A core never moves between threads.
inline thread_local std::jmp_buf* division_exit = nullptr;
inline thread_local const SourceLocation* division_place = nullptr;

[[gnu::used, gnu::visibility("hidden")]] inline void on_division(
    const SourceLocation* where) __asm__("__ubsan_handle_divrem_overflow");
inline void on_division(const SourceLocation* where) {
  division_place = where;
  if (division_exit != nullptr) std::longjmp(*division_exit, 1);
}

template <class Kernel>
[[gnu::noinline]] void call_apart(const Kernel& kernel) {
  kernel();
}

template <class Kernel>
void catch_division(const Kernel& kernel) {
  std::jmp_buf exit;
  struct Scope {
    ~Scope() { division_exit = nullptr; }
  } const scope;
  division_exit = &exit;
  if (setjmp(exit) != 0) {
    detail::fail(FaultId::ParameterRange,
                 detail::Site::here(division_place->file, division_place->line),
                 "an integer is divided by zero");
  }
  call_apart(kernel);
}

}  // namespace hostcore::project
