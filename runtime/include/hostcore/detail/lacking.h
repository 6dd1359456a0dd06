#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// Stops a kernel that has reached a call which is declared only so that it builds.
[[noreturn]] HOSTCORE_API void lack(const char* call, Site site);

// The first parameter of such a call. It takes any argument, and notes the kernel's line.
struct AnyArgument {
  constexpr AnyArgument(Site where = Site::here()) : site(where) {}
  template <class T>
  constexpr AnyArgument(const T& /*given*/, Site where = Site::here()) : site(where) {}

  Site site;
};

}  // namespace hostcore::detail

// Declares a call that takes any arguments, and as template arguments up to two types, then values.
#define HOSTCORE_LACKED(Result, Name)                                       \
  template <auto... kOptions, class... Rest>                                \
  Result Name(::hostcore::detail::AnyArgument first = {}, const Rest&...) { \
    ::hostcore::detail::lack(#Name, first.site);                            \
  }                                                                         \
  template <class T, class U, auto... kOptions, class... Rest>              \
  Result Name(::hostcore::detail::AnyArgument first = {}, const Rest&...) { \
    ::hostcore::detail::lack(#Name, first.site);                            \
  }                                                                         \
  template <class T, auto... kOptions, class... Rest>                       \
  Result Name(::hostcore::detail::AnyArgument first = {}, const Rest&...) { \
    ::hostcore::detail::lack(#Name, first.site);                            \
  }
