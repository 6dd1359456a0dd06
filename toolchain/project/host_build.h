#pragma once

#include "project/build_cache.h"

namespace hostcore::tools {

using Macros = std::map<std::string, std::string>;

// -DNAME=VALUE for those that the sources mention, so that the others cause no rebuild.
Words macro_flags(const SourceSet& sources, const Macros& macros);

// The flags that compile host C++ against hostcore's headers into a hidden-visibility library.
Words host_compile_command(const std::string& standard = "gnu++20");

// Builds op_host into a library for project::HostOperator. Of `flags`, it heeds -D, -I and
// --lenient.
std::filesystem::path build_host(const std::string& op, const SourceSet& sources,
                                 const Macros& macros, const Words& flags,
                                 const Progress& progress);

}  // namespace hostcore::tools
