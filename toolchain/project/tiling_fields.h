#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "hostcore/detail/tiling_layout.h"

// Tiling bytes as named fields, and as C++ for a kernel. The layout may be null: unknown.
namespace hostcore::tools {

using detail::TilingLayout;

// One member of a tiling struct. A nested one is named "outer.inner".
struct TilingField {
  std::string name;
  std::string type;                 // as C++ spells it
  std::vector<std::string> values;  // as JSON numbers; one unless it is an array
  bool is_array = false;
};

// Both throw InputError when the bytes are too few for the layout.
std::vector<TilingField> read_fields(const TilingLayout* layout,
                                     std::span<const std::uint8_t> bytes);
// `name` is "field", "outer.inner" or "array[3]". Throws InputError if it is unknown or the value
// does not fit.
void write_field(const TilingLayout* layout, std::span<std::uint8_t> bytes, const std::string& name,
                 std::variant<std::int64_t, double> value);

// Plain structs with the same names and layouts, nested ones included, in the global namespace and
// in optiling. Those in `already_defined` stay out of both.
std::string declare_for_kernel(const std::vector<const TilingLayout*>& layouts,
                               const std::map<std::string, std::string>& already_defined);

}  // namespace hostcore::tools
