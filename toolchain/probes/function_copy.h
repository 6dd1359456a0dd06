#pragma once

#include <string>

#include "probes/module.h"

namespace hostcore::tools::probing {

// The body of the function's copy, with its probes, and the definition of its table. `scope` is the
// number of the copy's debug node, or 0.
struct CopiedBody {
  std::string body;
  std::string table;
};
CopiedBody copy_body(const Module& module, const Function& function, std::uint32_t scope);

}  // namespace hostcore::tools::probing
