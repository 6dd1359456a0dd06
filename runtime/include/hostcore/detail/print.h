#pragma once

#include <cstddef>

#include "hostcore/detail/instruction.h"

// A kernel's debugging output. It collects in the core, and no observer sees it.
namespace hostcore::detail {

// An argument of printf. Its own type decides how it is read, whatever the format says.
struct PrintArgument {
  enum class Kind : std::uint8_t { Signed, Unsigned, Real, Text, Pointer };

  Kind kind = Kind::Signed;
  std::uint8_t bytes = 0;
  std::uint64_t bits = 0;  // an integer, a double or an address
};

// What C's varargs can carry: a half as a double, block_idx as an integer, an array as a pointer.
template <class T>
auto promoted(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return +static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (std::is_class_v<T>) {
    return +value;
  } else {
    return value;
  }
}

template <class T>
PrintArgument print_argument(T value) {
  using Kind = PrintArgument::Kind;
  if constexpr (std::is_floating_point_v<T>) {
    return {Kind::Real, sizeof(T), scalar_bits(static_cast<double>(value))};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned, sizeof(T),
            static_cast<std::uint64_t>(value)};
  } else {
    return {std::is_convertible_v<T, const char*> ? Kind::Text : Kind::Pointer, sizeof(T),
            scalar_bits(value)};
  }
}

struct Message {
  const char* format = "";
  const PrintArgument* arguments = nullptr;
  std::size_t count = 0;
};

HOSTCORE_API bool inside_kernel();

// Returns the length of the text.
HOSTCORE_API int print_message(const Message& message);

// In a kernel, a fault. Elsewhere it prints and aborts, as the C library's assert does.
[[noreturn]] HOSTCORE_API void fail_assertion(const char* condition, const Message& message,
                                              Site site);

template <class... Arguments>
[[noreturn, gnu::cold]] void assertion_failed(Site site, const char* condition,
                                              const char* format = "",
                                              const Arguments&... arguments) {
  const PrintArgument list[] = {print_argument(promoted(arguments))..., {}};
  fail_assertion(condition, {format, list, sizeof...(Arguments)}, site);
}

struct Dump {
  DType type;
  std::uint32_t label;
  std::uint32_t elements;
  const std::uint32_t* shape;  // rows are as long as its last dimension
  std::uint32_t rank;
  Site site;
};

HOSTCORE_API void dump_tensor(const Dump& dump, Local place);
HOSTCORE_API void dump_tensor(const Dump& dump, Global place);

// False if the file cannot be written.
HOSTCORE_API bool save_tensor(Local place, const char* path, Site site);

}  // namespace hostcore::detail
