#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// What a tiling struct holds and where, so that it can be shown, edited, and declared to a kernel.
namespace hostcore::detail {

struct TilingLayout;

struct TilingMember {
  enum Kind : std::uint8_t { Signed, Unsigned, Float, Bool, Struct };
  std::string name;
  std::size_t offset = 0;
  std::size_t element_bytes = 0;
  std::size_t count = 1;
  bool is_array = false;
  Kind kind = Unsigned;
  const TilingLayout* nested = nullptr;  // of a Struct
};

struct TilingLayout {
  std::string name;
  std::string file;  // of its BEGIN_TILING_DATA_DEF; empty for a plain struct
  std::size_t bytes = 0;
  std::vector<TilingMember> members;  // of a plain struct, those that are known, in any order
};

template <class S>
const TilingLayout& layout_of();

template <class T>
void add_member(TilingLayout& layout, const char* name, const void* object, const T& field) {
  using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
  TilingMember member;
  member.name = name;
  member.offset =
      reinterpret_cast<std::uintptr_t>(&field) - reinterpret_cast<std::uintptr_t>(object);
  member.element_bytes = sizeof(Element);
  member.is_array = std::is_array_v<T>;
  if constexpr (std::is_array_v<T>) member.count = sizeof(T) / sizeof(Element);
  if constexpr (std::is_class_v<Element> || std::is_union_v<Element>) {
    member.kind = TilingMember::Struct;
    member.nested = &layout_of<Element>();
  } else if constexpr (std::is_enum_v<Element>) {
    if (std::is_signed_v<std::underlying_type_t<Element>>) member.kind = TilingMember::Signed;
  } else if constexpr (std::is_same_v<Element, bool>) {
    member.kind = TilingMember::Bool;
  } else if constexpr (std::is_floating_point_v<Element>) {
    member.kind = TilingMember::Float;
  } else if constexpr (std::is_signed_v<Element>) {
    member.kind = TilingMember::Signed;
  }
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

template <class S, int... kIndexes>
void add_declared_members(TilingLayout& layout, const S& object,
                          std::integer_sequence<int, kIndexes...> /*indexes*/) {
  (object.hostcore_describe(layout, FieldIndex<kIndexes>()), ...);
}

template <class S>
const TilingLayout& layout_of() {
  static const TilingLayout kLayout = [] {
    TilingLayout layout;
    layout.name = unqualified_name<S>();
    layout.bytes = sizeof(S);
    alignas(S) static const char storage[sizeof(S)] = {};
    const S& object = *reinterpret_cast<const S*>(storage);
    if constexpr (requires { S::kHostcoreFields; }) {
      layout.file = S::hostcore_file();
      add_declared_members(layout, object, std::make_integer_sequence<int, S::kHostcoreFields>());
    } else {
      PlainMembers<S>::add(layout, object);
    }
    return layout;
  }();
  return kLayout;
}

// The tiling structs of one shared object: it is built with hidden visibility, so each has its own.
struct TilingStructs {
  std::vector<std::pair<std::string, const TilingLayout*>> registered;  // by Op or Op_<key>
};

inline TilingStructs& tiling_structs() {
  static TilingStructs structs;
  return structs;
}

// The structs that this thread has written, and where to. Only a tiling run listens.
using SavedTilings = std::vector<std::pair<const void*, const TilingLayout*>>;
inline SavedTilings*& saved_tilings() {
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

}  // namespace hostcore::detail
