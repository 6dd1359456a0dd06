#pragma once

#include "hostcore/detail/kernel_call.h"
#include "hostcore/detail/kernel_type.h"
#include "hostcore/detail/site.h"

// What tikicpulib.h forwards to.
namespace hostcore::detail {

HOSTCORE_API void* allocate_or_exit(size_t bytes, Site site);
HOSTCORE_API void free_or_exit(void* data, Site site);

HOSTCORE_API void set_program_kernel_type(KernelType type);
HOSTCORE_API void set_program_tiling_key(uint64_t key);

template <class Probe, class Kernel, class... Arguments>
void run_now(const char* name, BuildSettings settings, const Probe& probe, const Kernel& kernel,
             uint32_t block_dim, Arguments... arguments) {
  const auto start = [&](auto... converted) {
    const void* const addresses[] = {address_in(converted)..., nullptr};
    const auto bound = [&] { kernel(converted...); };
    using Bound = decltype(bound);
    run_or_exit({name, settings, block_dim,
                 [](const void* call) { (*static_cast<Bound*>(call))(); }, &bound, addresses,
                 sizeof...(converted)});
  };
  with_parameters(probe, start, arguments...);
}

}  // namespace hostcore::detail
