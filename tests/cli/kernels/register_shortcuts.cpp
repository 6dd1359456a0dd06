// Fails unless the register calls give the same bits with their shortcuts as without.
#include "../../runtime/ops/ascend_950/every_shortcut.h"

// Only a source with an entry is built for this processor's vectors.
__global__ __aicore__ void entry() {}

int main() {
  using namespace hostcore;
  const auto expected = testing::results_of_shortcuts(Mode::Check, default_isa());
  return !expected.empty() && testing::results_of_shortcuts(Mode::Exact, default_isa()) == expected
             ? 0
             : 1;
}
