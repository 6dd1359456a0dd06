#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "hostcore/detail/kernel_type.h"
#include "hostcore/detail/site.h"
#include "hostcore/export.h"

// The part of what tikicpulib.h forwards to that any C++11 program can use.
namespace hostcore {
namespace detail {

HOSTCORE_API void* allocate_or_exit(std::size_t bytes, Site site);
HOSTCORE_API void free_or_exit(void* data, Site site);

HOSTCORE_API void set_program_kernel_type(KernelType type);
HOSTCORE_API void set_program_tiling_key(std::uint64_t key);

// `addresses` has each argument that is a pointer, and null for the others.
HOSTCORE_API void run_closure_or_exit(const char* name, std::uint32_t block_dim,
                                      void (*run)(const void*), const void* closure,
                                      const void* const* addresses, std::size_t arguments);

// A launch's argument. Any pointer serves as a GM address, and a pointer to a struct for the
// struct.
template <class Parameter>
struct LaunchArgument {
  LaunchArgument(const Parameter& given) : value(given) {}
  template <class Same, class = typename std::enable_if<std::is_class<Same>::value>::type>
  LaunchArgument(const Same* given) : value(*given) {}
  const void* address() const { return nullptr; }

  Parameter value;
};

template <class Element>
struct LaunchArgument<Element*> {
  LaunchArgument(const void* given) : value(static_cast<Element*>(const_cast<void*>(given))) {}
  const void* address() const { return value; }

  Element* value;
};

template <class... Parameters>
void run_converted(const char* name, void (*kernel)(Parameters...), std::uint32_t block_dim,
                   const LaunchArgument<Parameters>&... arguments) {
  const void* const addresses[] = {arguments.address()..., nullptr};
  const auto bound = [&] { kernel(arguments.value...); };
  using Bound = decltype(bound);
  run_closure_or_exit(
      name, block_dim, [](const void* call) { (*static_cast<Bound*>(call))(); }, &bound, addresses,
      sizeof...(arguments));
}

template <class... Parameters, class... Arguments>
void run_function(const char* name, void (*kernel)(Parameters...), std::uint32_t block_dim,
                  Arguments... arguments) {
  run_converted(name, kernel, block_dim, LaunchArgument<Parameters>(arguments)...);
}

}  // namespace detail
}  // namespace hostcore
