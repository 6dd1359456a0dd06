#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hostcore/chip.h"
#include "hostcore/detail/kernel_type.h"
#include "hostcore/fault.h"
#include "hostcore/gm.h"
#include "hostcore/isa.h"

namespace hostcore {

struct CheckOptions;    // hostcore/check.h
struct CheckRecord;     // hostcore/check.h
struct ProfileOptions;  // hostcore/profile.h
struct Profile;         // hostcore/profile.h

// All three give the same bits.
enum class Mode : std::uint8_t {
  Exact,  // every byte moves through UB
  Fast,   // skips copies that no API call can observe; blind to stores through raw GM pointers
  Check,  // Exact, under the checker
};

// "exact", "fast", "check". parse_mode throws InputError.
HOSTCORE_API const char* name_of(Mode mode);
HOSTCORE_API Mode parse_mode(std::string_view name);

// How to run. What is left unset comes from HOSTCORE_MODE, HOSTCORE_CHIP, HOSTCORE_THREADS,
// HOSTCORE_ISA and HOSTCORE_PROFILE, which are read once, and then from the defaults.
struct RunOptions {
  std::optional<Mode> mode;
  const Chip* chip = nullptr;
  std::uint32_t threads = 0;  // most cores at work at once; never above the caller's TBB limit
  std::optional<Isa> isa;
  bool saturate = false;                    // saturation mode, on a chip that has a choice
  const CheckOptions* check = nullptr;      // used in Mode::Check
  const ProfileOptions* profile = nullptr;  // when set, the launch's NPU time is estimated
};

// What to run. It only borrows what it points to.
struct Launch {
  std::string_view kernel = "kernel";  // for reports
  std::uint32_t block_dim = 1;
  KernelType type = KernelType::Inferred;  // a KERNEL_TASK_TYPE in the kernel overrides it
  std::uint64_t tiling_key = 0;
  // When any are declared, every GM access has to lie in one of them or in an allocation.
  AbiSpan<const GmBuffer> buffers;
  void* system_workspace = nullptr;
  RunOptions options;
  const Chip* compiled_for = nullptr;  // the chip to use when nothing else names one
  Mode default_mode = Mode::Exact;     // likewise
};

struct [[nodiscard]] LaunchResult {
  std::vector<Fault> findings;  // in a stable order
  std::string printed;          // the kernel's printf and DumpTensor text, core by core
  std::shared_ptr<const CheckRecord> check;
  std::shared_ptr<const Profile> profile;

  // The first error, or null. After one, the outputs are incomplete or not to be trusted.
  const Fault* error() const {
    for (const Fault& fault : findings) {
      if (fault.severity == Severity::Error) return &fault;
    }
    return nullptr;
  }
  bool ok() const { return error() == nullptr; }
};

// What a launch with these options would use. Both throw InputError for a bad variable.
HOSTCORE_API const Chip& chip_in_use(const RunOptions& options = {});
HOSTCORE_API Mode mode_in_use(const RunOptions& options = {}, Mode fallback = Mode::Exact);

namespace detail {

// `body` calls `function`, which may say what its type is.
HOSTCORE_API LaunchResult run_launch(const Launch& launch, void (*body)(const void*),
                                     const void* context, std::span<const void* const> arguments,
                                     AnyFunction function = nullptr);

// Null for a kernel that is neither one function nor an object with one call operator.
template <class Kernel>
AnyFunction code_of([[maybe_unused]] const Kernel& kernel) {
  AnyFunction code = nullptr;
  if constexpr (std::is_function_v<std::remove_pointer_t<Kernel>>) {
    code = reinterpret_cast<AnyFunction>(kernel);
  } else if constexpr (requires { &Kernel::operator(); }) {
    const auto member = &Kernel::operator();  // it begins with the address
    __builtin_memcpy(&code, &member, sizeof code);
  }
  return code;
}

template <class T>
const void* as_gm_address(const T& argument) {
  if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const void*>) {
    return argument;
  } else {
    return nullptr;
  }
}

}  // namespace detail

// Calls kernel(arguments...) on every core, and returns when all have finished or one has faulted.
// A bad launch or setting is a fault too: this neither throws nor prints unasked. Safe from any
// thread and from inside TBB work, but not from inside a kernel.
template <class Kernel, class... Arguments>
LaunchResult launch(const Launch& description, const Kernel& kernel, Arguments... arguments) {
  const auto body = [&] { kernel(arguments...); };
  const std::array<const void*, sizeof...(Arguments)> addresses{
      detail::as_gm_address(arguments)...};
  return detail::run_launch(
      description, [](const void* call) { (*static_cast<decltype(&body)>(call))(); }, &body,
      detail::as_argument<const void* const>(addresses), detail::code_of(kernel));
}

}  // namespace hostcore
