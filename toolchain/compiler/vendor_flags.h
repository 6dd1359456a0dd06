#pragma once

#include <string>

#include "compiler/toolchain.h"

// The flags of the vendor's compilers, ccec and bisheng, that a host compiler does not know.
namespace hostcore::tools {

// Applies `flag` and returns true if it is one of them; `-mllvm X` is given as "-mllvm=X". Throws
// InputError for one that hostcore does not know, since it might change a result, unless the build
// is lenient.
bool take_vendor_flag(Toolchain& toolchain, const std::string& flag);

// Sorts a kernel's flags as `hostcore cc` does: the vendor's, --lenient, and the host compiler's.
void add_kernel_flags(Toolchain& toolchain, const Words& flags);

}  // namespace hostcore::tools
