#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tensors/tensor.h"

namespace hostcore::tools {

// The length that each named dimension has in one case.
using Lengths = std::map<std::string, std::int64_t>;

// A shape whose lengths may be named, as in "M,N" or "B,2*N+1,64", or "none" for an absent input.
// Everything here throws InputError.
struct ShapePattern {
  static ShapePattern parse(std::string_view text);
  static ShapePattern of(const Shape& shape);

  // Nothing for an absent input.
  std::optional<Shape> at(const Lengths& lengths) const;
  void add_names_to(std::set<std::string>& names) const;
  // As `parse` reads it.
  std::string text() const;
  bool operator==(const ShapePattern&) const = default;

  std::vector<std::string> axes;  // each a number, a name, or arithmetic on them with + - * /
  bool is_absent = false;
};

}  // namespace hostcore::tools
