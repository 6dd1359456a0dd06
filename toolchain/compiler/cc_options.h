#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/toolchain.h"

namespace hostcore::tools {

// A `hostcore cc` command line, with each word sorted to the step that needs it.
struct CcOptions {
  enum class Goal { Link, Compile, Preprocess, LaunchHeaders };

  Goal goal = Goal::Link;
  std::string stage = "-c";    // or -S or -fsyntax-only
  bool makes_archive = false;  // the link gives a static library
  Toolchain toolchain;
  Words sources;    // Ascend C and C++
  Words c_sources;  // compiled as they are
  Words dependency_flags;
  Words link_words;  // objects, libraries and linker flags, in order
  std::string output;
  std::filesystem::path launch_headers;
};

extern const char* const kCcHelp;

// Throws InputError.
CcOptions parse_cc_options(const Words& words);

}  // namespace hostcore::tools
