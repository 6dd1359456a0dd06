#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// Stops a kernel that has reached a call which is declared only so that it builds.
[[noreturn]] HOSTCORE_API void lack(const char* call, Site site);

// Says that the result rests on a rule that no source confirms. `rule` is a string literal.
HOSTCORE_API void note_guess(Site site, const char* rule);

// The first parameter of a call that is only declared. It takes any argument, and notes the
// kernel's line.
struct AnyArgument {
  constexpr AnyArgument(Site where = Site::here()) : site(where) {}
  template <class T>
  constexpr AnyArgument(const T& /*given*/, Site where = Site::here()) : site(where) {}

  Site site;
};

struct AnyTensor {
  template <class Tensor, class = typename Tensor::PrimType>
  constexpr AnyTensor(const Tensor& /*given*/, Site where = Site::here()) : site(where) {}

  Site site;
};

// Each further one. Since every argument is converted, a kernel's own function of the name wins.
struct Anything {
  template <class... Given>
  constexpr Anything(const Given&... /*given*/) {}
};

}  // namespace hostcore::detail

#define HOSTCORE_FOUR_MORE                                              \
  ::hostcore::detail::Anything = {}, ::hostcore::detail::Anything = {}, \
  ::hostcore::detail::Anything = {}, ::hostcore::detail::Anything = {}
#define HOSTCORE_LACKED_FORM(Result, Name, First, ...)                             \
  template <__VA_ARGS__>                                                           \
  Result Name(First, HOSTCORE_FOUR_MORE, HOSTCORE_FOUR_MORE, HOSTCORE_FOUR_MORE) { \
    ::hostcore::detail::lack(#Name, first.site);                                   \
  }

#define HOSTCORE_LACKED_FORMS(Result, Name, First)                 \
  HOSTCORE_LACKED_FORM(Result, Name, First, auto...)               \
  HOSTCORE_LACKED_FORM(Result, Name, First, class, auto...)        \
  HOSTCORE_LACKED_FORM(Result, Name, First, class, class, auto...) \
  HOSTCORE_LACKED_FORM(Result, Name, First, class, class, class, auto...)

// Declares a call that takes any arguments, and as template arguments up to three types, then
// values.
#define HOSTCORE_LACKED(Result, Name) \
  HOSTCORE_LACKED_FORMS(Result, Name, ::hostcore::detail::AnyArgument first = {})
// The same for a name that calls on registers or scalars have too.
#define HOSTCORE_LACKED_ON_TENSORS(Name) \
  HOSTCORE_LACKED_FORMS(void, Name, ::hostcore::detail::AnyTensor first)
// For a method, which has no rival of the kernel's and no argument in braces. It builds faster.
#define HOSTCORE_LACKED_METHOD(Result, Name) \
  HOSTCORE_LACKED_PACK(Result, Name, auto..., ) HOSTCORE_LACKED_PACK(Result, Name, class, auto..., )
// For the compiler's built-ins, which have many arguments but none in braces.
#define HOSTCORE_LACKED_BUILT_IN(Result, name) HOSTCORE_LACKED_PACK(Result, name, )
#define HOSTCORE_LACKED_PACK(Result, name, ...)                                      \
  template <__VA_ARGS__ class... Rest>                                               \
  Result name(::hostcore::detail::AnyArgument first = {}, const Rest&... /*rest*/) { \
    ::hostcore::detail::lack(#name, first.site);                                     \
  }
