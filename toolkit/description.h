#pragma once

#include <filesystem>
#include <vector>

#include "hostcore/project/package.h"

namespace hostcore::tools {

// The operators of an msopgen description. Every parameter gets one type and one format for each
// combination. Throws InputError, which names the file and the entry.
std::vector<project::Definition> read_description(const std::filesystem::path& file);

}  // namespace hostcore::tools
