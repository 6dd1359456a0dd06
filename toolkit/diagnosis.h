#pragma once

#include <string>
#include <vector>

namespace hostcore::tools {

// One thing that hostcore depends on, as it is on this machine.
struct SetUpItem {
  std::string topic;
  std::string state;
  std::string remedy;  // empty when all is well
};

// The compilers, the cache, PyTorch, and any real toolkit. It changes nothing.
std::vector<SetUpItem> diagnose_set_up();

// What a device build cannot do with the compiler that builds kernels here.
std::vector<std::string> checks_that_are_off();

}  // namespace hostcore::tools
