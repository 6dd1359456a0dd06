#pragma once

// The CPU-debug entry points: what a main.cpp uses to run a kernel without ACL.

// Such programs count on this header for the common parts of the standard library.
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "hostcore/detail/program_calls.h"
#include "hostcore/program_chip.h"
#include "securec.h"

// Kernels need C++20. An older program gets only what it takes to declare and launch them.
#if __cplusplus > 201703L
#include "hostcore/detail/cpu_debug.h"
#include "kernel_operator.h"
#else
#include "ascendc_api/qualifiers.h"
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif
#endif

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

// Zeroed, and padded as on the device. Both exit with 1 after printing a mistake.
inline void* GmAlloc(size_t bytes, hostcore::detail::Site site = hostcore::detail::Site::here()) {
  return hostcore::detail::allocate_or_exit(bytes, site);
}
inline void GmFree(void* data, hostcore::detail::Site site = hostcore::detail::Site::here()) {
  hostcore::detail::free_or_exit(data, site);
}

// For every later launch. Until it is called, a kernel gets the cores that it turns out to need.
inline void SetKernelMode(KernelMode mode) {
  using Type = hostcore::KernelType;
  constexpr Type kTypes[] = {Type::Mix1To2, Type::CubeOnly, Type::VectorOnly, Type::Mix1To1};
  hostcore::detail::set_program_kernel_type(kTypes[static_cast<int>(mode)]);
}

}  // namespace AscendC

// Old programs leave out the semicolon after it.
#define ICPU_SET_TILING_KEY(key) ::hostcore::detail::set_program_tiling_key(key);

#if __cplusplus <= 201703L
#define ICPU_RUN_KF(kernel, ...) ::hostcore::detail::run_function(#kernel, kernel, __VA_ARGS__)
#else
// The kernel is called by name, since it may be an overload or a template.
#define ICPU_RUN_KF(kernel, ...)                                               \
  ::hostcore::detail::run_now(                                                 \
      #kernel, ::hostcore::detail::kBuildSettings,                             \
      [&](auto hostcore_tag) -> decltype(signature_of(hostcore_tag, kernel)) { \
        return signature_of(hostcore_tag, kernel);                             \
      },                                                                       \
      [&](auto... hostcore_arguments) { kernel(hostcore_arguments...); }, __VA_ARGS__)
#endif
