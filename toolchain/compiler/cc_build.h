#pragma once

#include "compiler/cc_options.h"

namespace hostcore::tools {

// Does what the options ask, and writes the compiler's warnings to standard error.
// Throws CompileError or InputError.
void run_cc(const CcOptions& options);

}  // namespace hostcore::tools
