#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "hostcore/detail/kernel_type.h"

// Between a kernel's shared object and its loader. The build appends a KernelExport named
// hostcore_kernel to the kernel's source.
namespace hostcore::project {

// One argument. It becomes whatever type the entry's parameter has.
struct KernelArgument {
  void* address = nullptr;  // a struct that is passed by value is read from here
  std::uint64_t integer = 0;
  double real = 0;

  template <class T>
  operator T() const {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(address);
    } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
      return static_cast<T>(integer);
    } else if constexpr (std::is_convertible_v<T, float> && std::is_constructible_v<T, double>) {
      return static_cast<T>(real);
    } else {
      return *static_cast<const T*>(address);
    }
  }
};

struct ParameterInfo {
  enum Kind : std::uint8_t { Pointer, Signed, Unsigned, Bool, Real, Struct };
  const char* name;
  const char* type;
  Kind kind;
  std::size_t bytes;
};

template <class Declared>
constexpr ParameterInfo parameter_info(const char* name, const char* type) {
  using T = std::remove_cvref_t<Declared>;
  ParameterInfo info{name, type, ParameterInfo::Struct, sizeof(T)};
  if constexpr (std::is_pointer_v<T>) {
    info.kind = ParameterInfo::Pointer;
  } else if constexpr (std::is_enum_v<T>) {
    return parameter_info<std::underlying_type_t<T>>(name, type);
  } else if constexpr (std::is_same_v<T, bool>) {
    info.kind = ParameterInfo::Bool;
  } else if constexpr (std::is_integral_v<T>) {
    info.kind = std::is_signed_v<T> ? ParameterInfo::Signed : ParameterInfo::Unsigned;
  } else if constexpr (std::is_convertible_v<T, float>) {
    info.kind = ParameterInfo::Real;
  }
  return info;
}

template <int kIndex, class First, class... Rest>
auto nth_type() {
  if constexpr (kIndex == 0) {
    return std::type_identity<First>();
  } else {
    return nth_type<kIndex - 1, Rest...>();
  }
}
template <int kIndex, class... Types>
using NthType = typename decltype(nth_type<kIndex, Types...>())::type;

struct KernelExport {
  const char* name;
  void (*call)(const KernelArgument* arguments);
  std::size_t parameter_count;
  const ParameterInfo* parameters;  // null in a project, whose OpDef describes them
  KernelType type = KernelType::Inferred;
  const std::uint64_t* keys = nullptr;  // that the kernel has a branch for, if all are known
  std::size_t key_count = 0;
};

}  // namespace hostcore::project
