#pragma once

#include <string>
#include <vector>

#include "compiler/outline.h"

namespace hostcore::tools {

// The mutable globals and statics that kernels use. Each core must have its own.
struct KernelVariables {
  std::vector<Tokens::Index> declarations;  // the first token of each that needs `thread_local`
  bool any_per_core = false;                // counting those that have it already
  std::string warnings;                     // of those that stay shared, as host code uses them too
};

// `entries` holds a token of each kernel entry.
KernelVariables find_kernel_variables(const Tokens& tokens, const Outline& outline,
                                      const std::vector<Tokens::Index>& entries);

}  // namespace hostcore::tools
