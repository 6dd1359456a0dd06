#pragma once

// The macros that define a tiling struct on the host.
//
// The class is trivially copyable and has the layout that the kernel reads: members in order at
// their natural alignment, nested structs on 8 bytes, the total a multiple of 8. Its members are
// public under their own names, so a kernel may also read the class itself.

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hostcore/detail/tiling_choice.h"
#include "hostcore/detail/tiling_layout.h"
#include "hostcore/input_error.h"
#include "securec.h"

namespace hostcore {
namespace detail {

HOSTCORE_LOCAL inline void save_tiling(const TilingLayout& layout, const void* object, void* buffer,
                                       std::size_t capacity) {
  if (buffer == nullptr || capacity < layout.bytes) {
    throw InputError(std::string(layout.name.c_str()) + "::SaveToBuffer needs " +
                     std::to_string(layout.bytes) + " bytes, but its buffer has " +
                     std::to_string(buffer == nullptr ? 0 : capacity));
  }
  std::memset(buffer, 0, layout.bytes);
  copy_members(layout, static_cast<char*>(buffer), static_cast<const char*>(object));
  if (saved_tilings() != nullptr) saved_tilings()->emplace_back(buffer, &layout);
}

template <class S>
HOSTCORE_LOCAL bool register_tiling_struct(const char* op) {
  tiling_structs().registered.emplace_back(op, &layout_of<S>());
  return true;
}

}  // namespace detail
}  // namespace hostcore

// Every macro may be followed by a semicolon or not.
#define BEGIN_TILING_DATA_DEF(Name)                                                 \
  class alignas(8) Name {                                                           \
   public:                                                                          \
    static constexpr int kHostcoreFirstField = __COUNTER__ + 1;                     \
    static const char* hostcore_file() { return __FILE__; }                         \
    std::size_t GetDataSize() const { return sizeof(*this); }                       \
    void SaveToBuffer(void* hostcore_buffer, std::size_t hostcore_capacity) const { \
      ::hostcore::detail::save_tiling(::hostcore::detail::layout_of<Name>(), this,  \
                                      hostcore_buffer, hostcore_capacity);          \
    }

#define HOSTCORE_DESCRIBE_FIELD(field)                                                      \
  void hostcore_describe(::hostcore::detail::TilingLayout& hostcore_layout,                 \
                         ::hostcore::detail::FieldIndex<__COUNTER__ - kHostcoreFirstField>) \
      const {                                                                               \
    ::hostcore::detail::add_member(hostcore_layout, #field, this, this->field);             \
  }

#define TILING_DATA_FIELD_DEF(Type, field)                                \
  Type field{};                                                           \
  void set_##field(Type hostcore_value) { this->field = hostcore_value; } \
  Type get_##field() const { return this->field; }                        \
  HOSTCORE_DESCRIBE_FIELD(field)

// An array that is shorter than the field fills its start; a bare pointer must cover all of it.
// No template takes a variable-length array, so that goes to the overload that ranks last.
#define TILING_DATA_FIELD_DEF_ARR(Type, length, field)                                       \
  Type field[length]{};                                                                      \
  template <class HostcoreSource>                                                            \
  void set_##field(const HostcoreSource& hostcore_values) {                                  \
    const Type* hostcore_first = hostcore_values;                                            \
    std::memmove(                                                                            \
        this->field, hostcore_first,                                                         \
        std::is_array<HostcoreSource>::value && sizeof(HostcoreSource) < sizeof(this->field) \
            ? sizeof(HostcoreSource)                                                         \
            : sizeof(this->field));                                                          \
  }                                                                                          \
  void set_##field(const volatile Type* hostcore_values) {                                   \
    set_##field(const_cast<const Type*>(hostcore_values));                                   \
  }                                                                                          \
  Type* get_##field() { return this->field; }                                                \
  const Type* get_##field() const { return this->field; }                                    \
  HOSTCORE_DESCRIBE_FIELD(field)

#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) \
  alignas(8) Type field{};                        \
  HOSTCORE_DESCRIBE_FIELD(field)

#define END_TILING_DATA_DEF                                                 \
  static constexpr int kHostcoreFields = __COUNTER__ - kHostcoreFirstField; \
  }                                                                         \
  ;

// `Op` is the operator's type, `Op_<key>` for one tiling key, or `<Name>Op` for a nested struct.
#define REGISTER_TILING_DATA_CLASS(Op, Name)                                                       \
  template <class Lookup>                                                                          \
  Name* hostcore_registered_tiling(                                                                \
      Lookup, ::hostcore::detail::Rank<::hostcore::detail::registration_rank(#Op)>);               \
  __attribute__((unused)) static const bool HOSTCORE_PASTE(hostcore_tiling_of_##Op, __COUNTER__) = \
      ::hostcore::detail::register_tiling_struct<Name>(#Op);
