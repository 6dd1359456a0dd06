#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#include "hostcore/detail/kernel_type.h"
#include "hostcore/export.h"

// A kernel with its arguments bound, as ICPU_RUN_KF, <<<>>> and ACLRT_LAUNCH_KERNEL hand it to the
// library. Kernel files include this, so it does without the standard containers.
namespace hostcore::detail {

// What the flags of the source file say about its launches.
struct BuildSettings {
  const char* chip = nullptr;
  bool has_workspace = false;
  bool has_tiling = false;
};

// Not inline: each source file has its own.
constexpr BuildSettings kBuildSettings{
#ifdef HOSTCORE_BUILD_CHIP
    .chip = HOSTCORE_BUILD_CHIP,
#endif
#ifdef HAVE_WORKSPACE
    .has_workspace = true,
#endif
#ifdef HAVE_TILING
    .has_tiling = true,
#endif
};

struct KernelCall {
  const char* name;
  BuildSettings settings;
  uint32_t block_dim;
  void (*run)(const void* closure);
  const void* closure;
  const void* const* addresses;  // of each argument that is a pointer; null for the others
  size_t arguments;
  void* system_workspace = nullptr;
  AnyFunction function = nullptr;  // the kernel itself, unless its name is an overload set
};

template <class T>
const void* address_in(const T& argument) {
  if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const void*>) {
    return argument;
  } else {
    return nullptr;
  }
}

template <class... Parameters>
struct Signature {
  AnyFunction function = nullptr;
};

struct SignatureTag {};

template <class... Parameters>
Signature<std::decay_t<Parameters>...> signature_of(SignatureTag, void (*kernel)(Parameters...)) {
  return {reinterpret_cast<AnyFunction>(kernel)};
}

// Launches are looser than calls: any pointer, or NULL, serves as a GM address, and a pointer to a
// struct serves for the struct.
template <class Parameter, class Argument>
Parameter to_parameter(Argument argument) {
  if constexpr (std::is_pointer_v<Parameter> &&
                (std::is_pointer_v<Argument> || std::is_integral_v<Argument>)) {
    return (Parameter)(uintptr_t)argument;
  } else if constexpr (std::is_class_v<Parameter> &&
                       std::is_convertible_v<Argument, const Parameter*>) {
    return *argument;
  } else {
    return argument;
  }
}

template <class... Parameters, class Start, class... Arguments>
auto with_signature(Signature<Parameters...>, const Start& start, Arguments... arguments) {
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    return start(to_parameter<Parameters>(arguments)...);
  } else {
    return start(arguments...);  // the kernel may have default arguments
  }
}

// Calls `start` with the arguments converted, if `probe` can tell the kernel's parameters.
template <class Probe, class Start, class... Arguments>
auto with_parameters(const Probe& /*probe*/, const Start& start, Arguments... arguments) {
  if constexpr (std::is_invocable_v<Probe, SignatureTag>) {
    return with_signature(std::invoke_result_t<Probe, SignatureTag>{}, start, arguments...);
  } else {
    return start(arguments...);
  }
}

// Runs it now, with the kernel mode and tiling key that the program set. After an error it prints
// the fault and exits with 1.
HOSTCORE_API void run_or_exit(const KernelCall& call);

}  // namespace hostcore::detail
