#include <numeric>

#include "common/verify.h"
#include "sum_across_cores/sum_across_cores_kernel.h"

using namespace examples;
using hostcore::GmRole;

static bool verify(std::size_t length) {
  const SliceTiling tiling = TileSum(length, hostcore::chip_in_use());
  std::vector<float> x = random_values<float>(length, 0, 1);
  std::vector<float> sum(1);
  std::vector<float> workspace(tiling.blockDim * kSlotFloats);
  return run("sum", tiling.blockDim,
             {buffer("x", x, GmRole::Input), buffer("sum", sum, GmRole::Output),
              buffer("workspace", workspace, GmRole::Workspace)},
             sum_kernel, address(x), address(sum), address(workspace), tiling) &&
         matches("sum", sum, {std::accumulate(x.begin(), x.end(), 0.0)}, {1e-6, 0});
}

int main() { return verify(1000003) && verify(5) ? 0 : 1; }
