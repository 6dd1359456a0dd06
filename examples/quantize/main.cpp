#include "common/verify.h"
#include "quantize/quantize_kernel.h"

using namespace examples;
using hostcore::GmRole;

template <class T>
bool verify(uint32_t rows, uint32_t columns) {
  std::vector<T> x = random_values<T>(rows * columns, -5, 4);
  std::fill_n(x.begin(), columns, T(0));
  std::vector<int8_t> q(x.size());
  std::vector<float> scales(rows);
  std::vector<double> unrounded(x.begin(), x.end());
  std::vector<double> expected_scales(rows);
  for (uint32_t i = 0; i < rows; ++i) {
    double* row = &unrounded[i * columns];
    double& scale = expected_scales[i];
    for (uint32_t j = 0; j < columns; ++j) scale = std::max(scale, std::abs(row[j]) / 127);
    for (uint32_t j = 0; j < columns; ++j) row[j] = scale == 0 ? 0 : row[j] / scale;
  }

  const RowTiling tiling = TileQuantize<T>(rows, columns, hostcore::chip_in_use());
  return run("quantize", tiling.blockDim,
             {buffer("x", x, GmRole::Input), buffer("q", q, GmRole::Output),
              buffer("scales", scales, GmRole::Output)},
             quantize_kernel<T>, address(x), address(q), address(scales), tiling) &&
         matches("quantize", q, unrounded, {0, 0.5001}) &&
         matches("scales", scales, expected_scales);
}

int main() {
  const bool right = verify<float>(100, 4096) && verify<float>(3000, 77) && verify<half>(500, 1000);
  return right ? 0 : 1;
}
