#pragma once

#include <string>
#include <string_view>

#include "hostcore/chip.h"

// What the device's compiler rejects and a host compiler accepts. docs/kernels.md lists the rules.
namespace hostcore::tools {

// Lines in the compilers' own form: "add.cpp:58: error: ...".
struct Refusals {
  std::string errors;
  std::string warnings;  // for rules that no manual or build log confirms
  std::string code;      // to compile instead, in which breaking such a rule is a fault; or empty
};

// `marked` is the text that was compiled, with its marks still in it: only device functions are
// judged. `code` is clang's unoptimised IR for it, or empty if the compiler is another.
// `diagnostics` is what the compiler printed.
Refusals find_refusals(std::string_view marked, std::string_view code, std::string_view diagnostics,
                       const Chip& chip);

}  // namespace hostcore::tools
