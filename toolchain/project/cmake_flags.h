#pragma once

#include <string_view>

#include "compiler/process.h"
#include "project/header_search.h"

// What a repository's CMake files give the compiler for one side of an operator.
namespace hostcore::tools {

struct CmakeFlags {
  Words flags;
  Paths folders;  // of headers
  Words notes;    // on flags that depend on how the user's own build is configured
};

// As in a release build for the search's chip, in which every option has its default. The kernel
// gets its add_ops_compile_options, and the host the macros of its folders and libraries.
// `folder` holds the side's main source.
CmakeFlags read_cmake_flags(const HeaderSearch& search, const std::filesystem::path& folder,
                            const std::string& op);

// The macros that the errors in a compiler's `output` name, and that `cmake` gives one value. Of
// several strings, which name a module in its logs, the first serves.
Words macros_for_errors(std::string_view cmake, std::string_view output);

// For a source that stops with #error unless it is told the toolkit's version by a macro such as
// USE_CANN83: the newest of those that it tests.
Words macro_of_newest_toolkit(std::string_view source);

}  // namespace hostcore::tools
