#include "machine/kernel_crash.h"

#include "base/debugger.h"
#include "base/loaded_object.h"
#include "base/raise.h"
#include "base/trap.h"
#include "machine/core.h"

namespace hostcore {
namespace {

Fault fault_of(const Trap& trap) {
  constexpr std::uintptr_t kNearNull = 1 << 16;
  switch (trap.cause) {
    case Trap::Cause::BadAddress:
      // For an address that no process can have, x86 reports none.
      if (reinterpret_cast<std::uintptr_t>(trap.address) < kNearNull) {
        return {.id = FaultId::GmBounds,
                .message = "the kernel follows a null or wild pointer",
                .notes = {"an absent optional input is a null pointer"}};
      }
      return {.id = FaultId::GmBounds,
              .message = message("the kernel follows a pointer to {}, where it has no memory",
                                 trap.address),
              .notes = {"a raw pointer, an offset or an array index is out of range"}};
    case Trap::Cause::StackOverflow:
      return {.id = FaultId::Capacity,
              .message = "the kernel overflows its stack",
              .notes = {"a local array is too large, or a recursion does not end"}};
    case Trap::Cause::Division:
      return {.id = FaultId::ParameterRange,
              .message = "an integer is divided by zero, or the least integer by -1"};
    case Trap::Cause::Mistake:
      return {.id = FaultId::ParameterRange, .message = trap.reason};
    case Trap::Cause::Interrupt:
      return {.id = FaultId::Assertion, .message = "the kernel was interrupted"};
    default:
      return {.id = FaultId::Assertion,
              .message = "the kernel reaches code that its compiler found to be invalid",
              .notes = {"a function may lack its return statement, or follow a null pointer"}};
  }
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_fault(const Trap& trap) {
  Fault fault = fault_of(trap);
  SourceLine place = users_line_of(trap);
  fault.file = std::move(place.file);
  fault.line = place.line;
  throw KernelFault{std::move(fault)};
}

}  // namespace

void run_kernel_code(void (*body)(const void*), const void* context) {
  hostcore_core = static_cast<std::int32_t>(Core::current_or_null()->identity.block_index);
  if (const Trap* trap = run_trapping(UserCode::Kernel, body, context)) throw_fault(*trap);
}

}  // namespace hostcore
