#include "common/verify.h"
#include "gelu/gelu_kernel.h"

using namespace examples;
using hostcore::GmRole;

template <class T>
bool verify(std::size_t length) {
  std::vector<T> x = random_values<T>(length, -6, 6);
  std::vector<T> y(length);
  std::vector<double> expected(x.begin(), x.end());
  for (double& value : expected) {
    value *= 0.5 * (1 + std::tanh(std::sqrt(2 / M_PI) * (value + 0.044715 * std::pow(value, 3))));
  }

  const SliceTiling tiling = TileGelu<T>(length, hostcore::chip_in_use());
  return run("gelu", tiling.blockDim,
             {buffer("x", x, GmRole::Input), buffer("y", y, GmRole::Output)}, gelu_kernel<T>,
             address(x), address(y), tiling) &&
         matches("gelu", y, expected, {kTolerance<T>.relative, 1e-7});
}

int main() {
  const bool right = verify<float>(300007) && verify<half>(500009) && verify<half>(3);
  return right ? 0 : 1;
}
