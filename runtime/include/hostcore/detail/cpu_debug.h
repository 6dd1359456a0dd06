#pragma once

#include "hostcore/detail/kernel_call.h"
#include "hostcore/detail/program_calls.h"

// What tikicpulib.h forwards to.
namespace hostcore::detail {

template <class Probe, class Kernel, class... Arguments>
void run_now(const char* name, BuildSettings settings, const Probe& probe, const Kernel& kernel,
             uint32_t block_dim, Arguments... arguments) {
  AnyFunction function = nullptr;
  if constexpr (std::is_invocable_v<Probe, SignatureTag>) function = probe(SignatureTag()).function;
  const auto start = [&](auto... converted) {
    const void* const addresses[] = {address_in(converted)..., nullptr};
    const auto bound = [&] { kernel(converted...); };
    using Bound = decltype(bound);
    run_or_exit({name, settings, block_dim,
                 [](const void* call) { (*static_cast<Bound*>(call))(); }, &bound, addresses,
                 sizeof...(converted), nullptr, function});
  };
  with_parameters(probe, start, arguments...);
}

}  // namespace hostcore::detail
