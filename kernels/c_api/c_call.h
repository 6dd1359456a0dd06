#pragma once

#include <exception>
#include <optional>
#include <string>

#include "hostcore/c_api.h"
#include "hostcore/dtype.h"
#include "hostcore/elementwise_tiling.h"
#include "hostcore/launch.h"

// What every C entry point needs. The conversions throw InputError.
namespace hostcore::kernels {

// In the C structs, 0 leaves a choice open.
inline std::optional<std::uint32_t> unless_zero(unsigned value) {
  return value != 0 ? std::optional(value) : std::nullopt;
}

DType from_c(hostcore_dtype type);
TilingChoice tiling_from_c(const hostcore_options* options);
RunOptions run_options_from_c(const hostcore_options* options);
hostcore_status fail_c_call(hostcore_status status, std::string text);

// `call` returns a LaunchResult.
template <class Call>
hostcore_status c_call(Call call) noexcept {
  try {
    const LaunchResult result = call();
    return result.ok() ? HOSTCORE_OK
                       : fail_c_call(HOSTCORE_KERNEL_FAULT, to_string(*result.error()));
  } catch (const std::exception& error) {
    return fail_c_call(HOSTCORE_BAD_INPUT, error.what());
  }
}

}  // namespace hostcore::kernels
