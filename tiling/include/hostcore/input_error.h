#pragma once

#include <stdexcept>

#include "hostcore/export.h"

namespace hostcore {

// A request that cannot be met: an unknown chip, an impossible tiling, a broken file. The text is
// one line that names the cause. A kernel's mistake is not this but a Fault, returned by value.
class HOSTCORE_API InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hostcore
