#pragma once

#include <string_view>

#include "compiler/rewrite.h"

namespace hostcore::tools {

// Mends what the compiler has refused only because hostcore's headers stand in for the toolkit's.
// Returns false if `errors` holds nothing of the kind. No line moves.
//
//   float PI;  ... PI     our undocumented name gives way to the kernel's, where both are in sight
//   flag ? h : 0          half is a class here, so unary plus makes a float of it (clang only)
bool repair_source(RewrittenSource& source, std::string_view errors);

}  // namespace hostcore::tools
