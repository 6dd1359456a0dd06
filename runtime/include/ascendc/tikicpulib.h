#pragma once

// The CPU-debug entry points: what a main.cpp uses to run a kernel without ACL.

// Such programs count on this header for the common parts of the standard library.
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "hostcore/detail/cpu_debug.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

// Zeroed, and padded as on the device. Both exit with 1 after printing a mistake.
inline void* GmAlloc(size_t bytes, HOSTCORE_SITE) { return hc::allocate_or_exit(bytes, site); }
inline void GmFree(void* data, HOSTCORE_SITE) { hc::free_or_exit(data, site); }

// For every later launch. Until it is called, a kernel gets the cores that it turns out to need.
inline void SetKernelMode(KernelMode mode) {
  using enum hostcore::KernelType;
  constexpr hostcore::KernelType kTypes[] = {Mix1To2, CubeOnly, VectorOnly, Mix1To1};
  hc::set_program_kernel_type(kTypes[static_cast<int>(mode)]);
}

}  // namespace AscendC

// Old programs leave out the semicolon after it.
#define ICPU_SET_TILING_KEY(key) ::hostcore::detail::set_program_tiling_key(key);

// The kernel is called by name, since it may be an overload or a template.
#define ICPU_RUN_KF(kernel, ...)                                                             \
  ::hostcore::detail::run_now(                                                               \
      #kernel, ::hostcore::detail::kBuildSettings,                                           \
      [&](auto hostcore_tag) -> decltype(signature_of(hostcore_tag, kernel)) { return {}; }, \
      [&](auto... hostcore_arguments) { kernel(hostcore_arguments...); }, __VA_ARGS__)
