#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compiler/process.h"

// Most of a small kernel's build goes on parsing the API's headers, which are the same each time.
// So the second time that clang is given the same text up to the end of kernel_operator.h, that
// start is precompiled into the build cache. The text itself is the key: an entry is never stale.
// hostcore's own build makes the commonest ones in the same way: cmake/PrecompileApi.cmake.
namespace hostcore::tools {

// Runs clang's `command` on preprocessed `text`, with `goal` for the stage and the output, and
// returns what it printed. It may write `input`. Gives nothing if no precompiled start serves or
// the compiler fails: the caller then compiles the whole text, which also gives the plainest
// errors.
std::optional<std::string> compile_with_precompiled_start(const Words& command, const Words& goal,
                                                          std::string_view text,
                                                          const std::filesystem::path& input);

}  // namespace hostcore::tools
