#include "common/verify.h"
#include "softmax/softmax_kernel.h"

using namespace examples;
using hostcore::GmRole;

template <class T>
bool verify(uint32_t rows, uint32_t columns) {
  // exp(100) overflows a float, so these come out right only if the maximum is taken away.
  std::vector<T> x = random_values<T>(rows * columns, 92, 100);
  std::vector<T> y(x.size());
  std::vector<double> expected(x.size());
  for (std::size_t start = 0; start < x.size(); start += columns) {
    double sum = 0;
    for (std::size_t i = start; i < start + columns; ++i) {
      sum += expected[i] = std::exp(static_cast<double>(x[i]));
    }
    for (std::size_t i = start; i < start + columns; ++i) expected[i] /= sum;
  }

  const RowTiling tiling = TileSoftmax<T>(rows, columns, hostcore::chip_in_use());
  return run("softmax", tiling.blockDim,
             {buffer("x", x, GmRole::Input), buffer("y", y, GmRole::Output)}, softmax_kernel<T>,
             address(x), address(y), tiling) &&
         matches("softmax", y, expected);
}

int main() {
  const bool right = verify<float>(100, 4096) && verify<float>(1000, 77) && verify<float>(1, 1) &&
                     verify<half>(100, 4096) && verify<half>(1000, 77);
  return right ? 0 : 1;
}
