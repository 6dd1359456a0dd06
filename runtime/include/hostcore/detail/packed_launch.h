#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "hostcore/export.h"

// Between a file that ascendc_fatbin_library built and aclrtLaunchKernelWithConfig. The file has a
// PackedLaunch named hostcore_packed_<kernel> for each of its kernels.
namespace hostcore::detail {

struct PackedArgument {
  const void* data;
  std::size_t bytes;
  bool holds_address;  // it is a null pointer, or one into device memory
};

// Returns false, and launches nothing, if the arguments do not fit the kernel's parameters.
using PackedLaunch = bool(std::uint32_t block_dim, void* stream, const PackedArgument* arguments,
                          std::size_t count, std::uint32_t& status);

// A launch stub takes both a pointer to const and a struct, by address, as const void*.
template <class Parameter>
bool unpack(const PackedArgument& argument, Parameter& value) {
  if constexpr (std::is_same_v<Parameter, const void*>) {
    value = argument.data;
    if (!argument.holds_address) return true;
  }
  if (argument.bytes != sizeof(value)) return false;
  std::memcpy(static_cast<void*>(&value), argument.data, sizeof(value));
  return true;
}

template <class... Parameters>
bool launch_packed(std::uint32_t (*stub)(std::uint32_t, void*, Parameters...),
                   std::uint32_t block_dim, void* stream, const PackedArgument* arguments,
                   std::size_t count, std::uint32_t& status) {
  const auto launch = [&](Parameters... values) {
    if (!(unpack(*arguments++, values) && ...)) return false;
    status = stub(block_dim, stream, values...);
    return true;
  };
  return count == sizeof...(Parameters) && launch(Parameters()...);
}

}  // namespace hostcore::detail

#define HOSTCORE_PACKED_LAUNCH(kernel)                                                            \
  extern "C" HOSTCORE_API bool hostcore_packed_##kernel(                                          \
      std::uint32_t block_dim, void* stream, const ::hostcore::detail::PackedArgument* arguments, \
      std::size_t count, std::uint32_t& status) {                                                 \
    return launch_packed(aclrtlaunch_##kernel, block_dim, stream, arguments, count, status);      \
  }
