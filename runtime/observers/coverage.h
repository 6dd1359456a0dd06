#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "hostcore/export.h"

// Which lines ran, of the code that was built with -O0 -g1 -fsanitize-coverage=trace-pc. The
// compiler then starts each basic block with a call to us. There is one record for the process.
namespace hostcore {

// For each file, its lines that have code, and whether any of that code ran.
using Coverage = std::map<std::string, std::map<std::uint32_t, bool>>;

// Covers the libraries that have run since the last call, and starts a new record. No kernel may be
// running.
HOSTCORE_API Coverage take_coverage();

}  // namespace hostcore
