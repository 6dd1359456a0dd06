#pragma once

#include <string_view>

#include "compiler/process.h"

// The macros that a repository's CMake files give its sources, as -D flags. hostcore does not run
// those files, so it takes only what leaves no doubt.
namespace hostcore::tools {

// Those of each add_ops_compile_options for `op` or ALL that is under no condition, names no
// compute unit and needs no variable.
Words kernel_macros_in(std::string_view cmake, const std::string& op);

// Those that the errors in a compiler's `output` name, and that `cmake` gives one value. Of several
// strings, which name a module in its logs, the first serves.
Words macros_for_errors(std::string_view cmake, std::string_view output);

// For a source that stops with #error unless it is told the toolkit's version by a macro such as
// USE_CANN83: the newest of those that it tests.
Words macro_of_newest_toolkit(std::string_view source);

}  // namespace hostcore::tools
