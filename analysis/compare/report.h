#pragma once

#include <string>

#include "compare/compare.h"

// A comparison for people and for programs.
namespace hostcore::tools {

// What to call the two sides, such as their paths.
struct SideNames {
  std::string actual = "actual";
  std::string expected = "expected";
};

std::string comparison_text(const Comparison& comparison, const SideNames& names = {});
std::string comparison_json(const Comparison& comparison, const SideNames& names = {});
// One file with no scripts, whose size does not grow with the tensors.
std::string comparison_html(const Comparison& comparison, const SideNames& names = {});

}  // namespace hostcore::tools
