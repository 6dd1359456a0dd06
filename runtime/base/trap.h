#pragma once

#include <csignal>
#include <cstdint>

#include "hostcore/export.h"

// Leaves a user's code when it crashes, so that the host goes on. That needs the handlers of
// catch_crashes. The way out is a jump: destructors do not run, and what the code allocated leaks.
namespace hostcore {

// Why, and where, the user's code was left.
struct Trap {
  enum class Cause : std::uint8_t {
    BadAddress,
    StackOverflow,
    Division,
    Mistake,
    BadInstruction,
    Abort,
    OutOfTime,
    Interrupt
  };
  static constexpr int kMostFrames = 32;

  Cause cause;
  const void* address;  // for BadAddress
  const char* file;     // when the code reported the trap itself; otherwise null
  std::uint32_t line;
  const char* reason;  // for Mistake
  int frame_count;
  void* frames[kMostFrames];  // return addresses, innermost first; the first is the instruction
                              // itself
};

enum class UserCode : std::uint8_t { Kernel, Host };

// Calls body(context). Returns null if that returns, and otherwise the trap, which stays valid
// until this thread's next one. Exceptions pass through.
const Trap* run_trapping(UserCode kind, void (*body)(const void*), const void* context);

// Leaves the code that run_trapping is running on this thread. Returns only if there is none.
void leave_for_division(const char* file, unsigned line);
void leave_for_mistake(const char* reason, const char* file, unsigned line);

// Where the stack of that code begins, or null.
const void* base_of_user_stack();

// Says that the shared object which holds this address is a kernel's and nothing else, so that
// stop_kernels may stop it at any instruction.
HOSTCORE_API void note_kernel_library(const void* address);

// True from Ctrl-C until its InterruptScope ends.
HOSTCORE_API bool kernels_are_stopped();

// The rest serves the signal handlers in process.cpp.

void prepare_traps();
// False if the signal is not ours. Does not return if it leaves the user's code.
bool handle_trap(int signal, const siginfo_t& info, const void* context);
// Until resume_kernels, no core starts, and the kernels' libraries are not executable. So a core
// traps as soon as it is in its kernel's own code, where it holds none of the runtime's locks.
void stop_kernels();
void resume_kernels();

}  // namespace hostcore
