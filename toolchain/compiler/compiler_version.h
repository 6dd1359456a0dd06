#pragma once

#include <optional>
#include <string>

#include "compiler/process.h"

namespace hostcore::tools {

struct CompilerVersion {
  bool is_clang = false;
  int major = 0;

  bool is_supported() const { return major >= (is_clang ? 14 : 10); }
  // "GCC 12", "clang 14".
  std::string name() const;
  // One line that names the minimum.
  std::string refusal(const std::string& program) const;
};

// Nothing if the program cannot be run, or is no C++ compiler.
std::optional<CompilerVersion> version_of(const Words& compiler);

}  // namespace hostcore::tools
