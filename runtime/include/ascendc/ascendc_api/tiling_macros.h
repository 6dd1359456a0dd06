#pragma once

// How a kernel reads its tiling.
//
// GET_TILING_DATA names no type. It takes the first of: HOSTCORE_TILING_STRUCT, which a project's
// build defines; a REGISTER_TILING_DEFAULT in scope; a REGISTER_TILING_DATA_CLASS seen earlier.

#include "ascendc_api/dialect.h"
#include "hostcore/detail/state.h"
#include "hostcore/detail/tiling_choice.h"

// REGISTER_TILING_DEFAULT hides this class behind a variable of the same name.
struct hostcore_default_tiling {};

namespace hostcore::detail {

template <class S>
struct DefaultTiling {
  S* operator()() const;
};

template <class S>
inline constexpr bool kKeyedTiling = true;

template <class S>
S* find_tiling_struct(S* registered_default);

template <class Lookup = ::HostcoreTilingLookup>
auto find_tiling_struct(::hostcore_default_tiling /*none*/) {
  constexpr bool kIsRegistered = requires { hostcore_registered_tiling(Lookup(), Rank<2>()); };
  static_assert(kIsRegistered,
                "GET_TILING_DATA does not know the tiling struct: include the op_host header that "
                "registers it, or use REGISTER_TILING_DEFAULT or -DHOSTCORE_TILING_STRUCT=Name");
  return decltype(hostcore_registered_tiling(Lookup(), Rank<2>()))();
}

// Copies `bytes` from `offset` into the tiling argument. Reading past its allocation is a fault.
HOSTCORE_API void read_tiling(void* to, const void* tiling, size_t offset, size_t bytes, Site site);

template <class T, class Pointer>
void load_tiling(T& to, Pointer tiling, size_t offset = 0, Site site = Site::here()) {
  read_tiling(static_cast<void*>(&to), reinterpret_cast<const void*>(tiling), offset, sizeof(T),
              site);
}

template <class... Keys>
constexpr bool tiling_key_in(uint64_t key, Keys... keys) {
  return ((key == static_cast<uint64_t>(keys)) || ...);
}

}  // namespace hostcore::detail

#ifndef HOSTCORE_TILING_STRUCT
#define HOSTCORE_TILING_STRUCT                                             \
  ::std::remove_pointer_t<decltype(::hostcore::detail::find_tiling_struct( \
      hostcore_default_tiling()))>
#endif

#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name;                                            \
  ::hostcore::detail::load_tiling(name, tiling);
#endif

// HOSTCORE_OWN_GET_TILING_DATA leaves the name free for a source that defines it later.
#if !defined(GET_TILING_DATA) && !defined(HOSTCORE_OWN_GET_TILING_DATA)
#define GET_TILING_DATA(name, tiling) \
  HOSTCORE_TILING_STRUCT name;        \
  ::hostcore::detail::load_tiling(name, tiling);
#endif

#ifndef GET_TILING_DATA_MEMBER
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
  decltype(static_cast<Struct*>(nullptr)->member) name;      \
  ::hostcore::detail::load_tiling(name, tiling, __builtin_offsetof(Struct, member));
#endif

#ifndef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
  const Struct* name = reinterpret_cast<const Struct*>(tiling);
#endif
#define __tiling_data_ptr__
// Both copy a part of such a struct to the stack, and give a pointer to the copy.
#define COPY_TILING_WITH_STRUCT(Struct, source, name)               \
  Struct hostcore_copy_of_##name;                                   \
  ::hostcore::detail::load_tiling(hostcore_copy_of_##name, source); \
  const Struct* name = &hostcore_copy_of_##name;
#define COPY_TILING_WITH_ARRAY(Element, count, source, name)        \
  Element hostcore_copy_of_##name[count];                           \
  ::hostcore::detail::load_tiling(hostcore_copy_of_##name, source); \
  const Element(*name)[count] = &hostcore_copy_of_##name;

#define REGISTER_TILING_DEFAULT(...)                                        \
  [[maybe_unused]] constexpr ::hostcore::detail::DefaultTiling<__VA_ARGS__> \
      hostcore_default_tiling{};
// Only a project's build acts on this one.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) \
  static_assert(::hostcore::detail::kKeyedTiling<__VA_ARGS__>, condition);
#define REGISTER_NONE_TILING static_assert(true)

// A kernel that needs the key as a constant is built once for each, with TILING_KEY_VAR defined.
#ifdef TILING_KEY_VAR
#define HOSTCORE_TILING_KEY (TILING_KEY_VAR)
#else
#define HOSTCORE_TILING_KEY (::hostcore::detail::this_core().tiling_key)
#endif
// Zero in #if as well as in C++. It lets a project's build list the keys that have a branch.
inline constexpr uint64_t hostcore_key_branch = 0;
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (HOSTCORE_TILING_KEY == hostcore_key_branch + (key))
#endif
#define TILING_KEY_LIST(...) (::hostcore::detail::tiling_key_in(HOSTCORE_TILING_KEY, __VA_ARGS__))
