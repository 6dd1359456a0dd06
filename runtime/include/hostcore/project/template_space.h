#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "hostcore/detail/tiling_layout.h"
#include "hostcore/input_error.h"

// The template arguments of a kernel, as ASCENDC_TPL_* declares them. A tiling key packs them from
// bit 0 up: a number as its place among the declared values, and anything else as itself.
namespace hostcore {
namespace project {

struct TemplateArgument {
  enum Kind : std::uint8_t { Code, Type, Number, KernelType, Struct };
  AbiString name;
  Kind kind;
  unsigned bits;
  std::vector<std::uint64_t> values;
};

using TemplateSelection = std::vector<TemplateArgument>;

struct TemplateSpace {
  AbiString op;
  std::vector<TemplateArgument> arguments;
  std::vector<TemplateSelection> selections;

  // Throws InputError for a value that was not declared.
  std::uint64_t encode(const std::vector<std::uint64_t>& values) const {
    if (values.size() != arguments.size()) {
      throw InputError("ASCENDC_TPL_ARGS_DECL declares " + std::to_string(arguments.size()) +
                       " template arguments, but " + std::to_string(values.size()) + " are given");
    }
    std::uint64_t key = 0;
    unsigned shift = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const TemplateArgument& argument = arguments[i];
      const std::string name = argument.name.c_str();
      const auto found = std::find(argument.values.begin(), argument.values.end(), values[i]);
      const std::uint64_t code = argument.kind == TemplateArgument::Number
                                     ? static_cast<std::uint64_t>(found - argument.values.begin())
                                     : values[i];
      if (found == argument.values.end()) {
        throw InputError("ASCENDC_TPL_ARGS_DECL does not allow " + name + " = " +
                         std::to_string(values[i]));
      }
      if (shift + argument.bits > 64 || (argument.bits < 64 && code >> argument.bits != 0))
        throw InputError("the template argument " + name + " does not fit its bits");
      key |= code << shift;
      shift += argument.bits;
    }
    return key;
  }
};

HOSTCORE_LOCAL inline std::deque<TemplateSpace>& template_spaces() {
  static std::deque<TemplateSpace> spaces;
  return spaces;
}

HOSTCORE_LOCAL inline TemplateSpace& add_template_space(const TemplateSpace& space) {
  template_spaces().push_back(space);
  return template_spaces().back();
}

template <class... Values>
std::vector<std::uint64_t> template_values(Values... values) {
  return {static_cast<std::uint64_t>(values)...};
}

// Unless `is_list`, the values are a count of ranges, their inclusive ends, and then single values.
inline std::vector<std::uint64_t> expand_ranges(bool is_list,
                                                const std::vector<std::uint64_t>& given) {
  constexpr std::size_t kMostValues = 1 << 16;
  if (is_list || given.empty()) return given;
  std::vector<std::uint64_t> values;
  std::size_t next = 1;
  for (std::uint64_t range = 0; range < given[0] && next + 1 < given.size(); ++range, next += 2) {
    for (auto value = given[next]; value <= given[next + 1] && values.size() < kMostValues; ++value)
      values.push_back(value);
  }
  values.insert(values.end(), given.begin() + static_cast<std::ptrdiff_t>(next), given.end());
  return values;
}

}  // namespace project
}  // namespace hostcore
