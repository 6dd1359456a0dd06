#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "hostcore/abi_string.h"

// Marks what each shared object has its own of, whatever visibility its project builds it with.
#define HOSTCORE_LOCAL __attribute__((visibility("hidden")))

// What a tiling struct holds and where, so that it can be shown, edited, and declared to a kernel.
namespace hostcore {
namespace detail {

struct TilingLayout;

struct TilingMember {
  enum Kind : std::uint8_t { Signed, Unsigned, Float, Bool, Struct };
  AbiString name;
  std::size_t offset = 0;
  std::size_t element_bytes = 0;
  std::size_t count = 1;
  bool is_array = false;
  Kind kind = Unsigned;
  const TilingLayout* nested = nullptr;  // of a Struct
};

struct TilingLayout {
  AbiString name;
  AbiString file;  // of its BEGIN_TILING_DATA_DEF; empty for a plain struct
  std::size_t bytes = 0;
  std::vector<TilingMember> members;  // of a plain struct, those that are known, in any order
};

template <class S>
HOSTCORE_LOCAL const TilingLayout& layout_of();

template <class Element>
void describe_element(TilingMember& member, std::true_type /*is_struct*/) {
  member.kind = TilingMember::Struct;
  member.nested = &layout_of<Element>();
}

template <class Element>
void describe_element(TilingMember& member, std::false_type /*is_struct*/) {
  using Number =
      typename std::conditional<std::is_enum<Element>::value, std::underlying_type<Element>,
                                std::decay<Element>>::type::type;
  member.kind = std::is_same<Element, bool>::value      ? TilingMember::Bool
                : std::is_floating_point<Number>::value ? TilingMember::Float
                : std::is_signed<Number>::value         ? TilingMember::Signed
                                                        : TilingMember::Unsigned;
}

template <class T>
void add_member(TilingLayout& layout, const char* name, const void* object, const T& field) {
  using Element = typename std::remove_cv<typename std::remove_all_extents<T>::type>::type;
  TilingMember member;
  member.name = name;
  member.offset =
      reinterpret_cast<std::uintptr_t>(&field) - reinterpret_cast<std::uintptr_t>(object);
  member.element_bytes = sizeof(Element);
  member.is_array = std::is_array<T>::value;
  member.count = sizeof(T) / member.element_bytes;
  describe_element<Element>(member, std::integral_constant < bool,
                            std::is_class<Element>::value || std::is_union<Element>::value > ());
  // A static member lies elsewhere.
  if (member.offset < layout.bytes) layout.members.push_back(member);
}

// C++ cannot list a plain struct's members. A project's build specialises this to try the names
// that it found in the sources.
template <class S, class = void>
struct PlainMembers {
  static void add(TilingLayout& /*layout*/, const S& /*object*/) {}
};

template <class S>
std::string unqualified_name() {
  std::string name = __PRETTY_FUNCTION__;
  name = name.substr(name.find("S = ") + 4);
  name = name.substr(0, name.find_first_of(";]<"));
  return name.substr(name.rfind(':') + 1);
}

template <int kIndex>
struct FieldIndex {};

// Describes the first kCount fields of a BEGIN_TILING_DATA_DEF.
template <class S>
void add_fields(TilingLayout& /*layout*/, const S& /*object*/, FieldIndex<0>) {}
template <class S, int kCount>
void add_fields(TilingLayout& layout, const S& object, FieldIndex<kCount>) {
  add_fields(layout, object, FieldIndex<kCount - 1>());
  object.hostcore_describe(layout, FieldIndex<kCount - 1>());
}

template <class S, int kCount = S::kHostcoreFields>
void add_members(TilingLayout& layout, const S& object, int /*preferred*/) {
  layout.file = S::hostcore_file();
  add_fields(layout, object, FieldIndex<kCount>());
}
template <class S>
void add_members(TilingLayout& layout, const S& object, long /*otherwise*/) {
  PlainMembers<S>::add(layout, object);
}

template <class S>
const TilingLayout& layout_of() {
  static const TilingLayout kLayout = [] {
    TilingLayout layout;
    layout.name = unqualified_name<S>();
    layout.bytes = sizeof(S);
    alignas(S) static const char storage[sizeof(S)] = {};
    const void* const object = storage;
    add_members(layout, *static_cast<const S*>(object), 0);
    return layout;
  }();
  return kLayout;
}

// The tiling structs of one shared object.
struct TilingStructs {
  std::vector<std::pair<AbiString, const TilingLayout*>> registered;  // by Op or Op_<key>
};

HOSTCORE_LOCAL inline TilingStructs& tiling_structs() {
  static TilingStructs structs;
  return structs;
}

// The structs that this thread has written, and where to. Only a tiling run listens.
using SavedTilings = std::vector<std::pair<const void*, const TilingLayout*>>;
HOSTCORE_LOCAL inline SavedTilings*& saved_tilings() {
  static thread_local SavedTilings* listener = nullptr;
  return listener;
}

// Leaves the gaps between members alone.
inline void copy_members(const TilingLayout& layout, char* to, const char* from) {
  for (const TilingMember& member : layout.members) {
    if (member.nested == nullptr || member.nested->file.empty() || member.is_array) {
      std::memcpy(to + member.offset, from + member.offset, member.count * member.element_bytes);
    } else {
      copy_members(*member.nested, to + member.offset, from + member.offset);
    }
  }
}

}  // namespace detail
}  // namespace hostcore
