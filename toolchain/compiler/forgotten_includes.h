#pragma once

#include "compiler/process.h"
#include "compiler/tokens.h"

namespace hostcore::tools {

// The vendor's headers bring in much of the standard library, and kernels have come to count on it.
// Ours stay light, and leave a kernel its own names, so a source gets -include flags for only those
// headers that it uses. A wrong guess can fail a build, but changes no result.
Words forgotten_includes(const Tokens& tokens);

}  // namespace hostcore::tools
