#pragma once

#include "common/verify.h"
#include "rms_norm/rms_norm_kernel.h"

namespace examples {

// Runs a kernel on random rows, and holds its result against the formula.
template <class T, class Kernel>
bool verify_rms_norm(Kernel kernel, uint32_t rows, uint32_t columns) {
  using hostcore::GmRole;
  constexpr float kEpsilon = 0.01F;
  std::vector<T> x = random_values<T>(rows * columns, -3, 3);
  std::vector<T> gamma = random_values<T>(columns, 0.5F, 2, 2);
  std::vector<T> y(x.size());
  std::vector<double> expected(x.begin(), x.end());
  for (std::size_t start = 0; start < x.size(); start += columns) {
    double* row = &expected[start];
    double squares = 0;
    for (uint32_t i = 0; i < columns; ++i) squares += row[i] * row[i];
    const double root = std::sqrt(squares / columns + kEpsilon);
    for (uint32_t i = 0; i < columns; ++i) row[i] *= gamma[i] / root;
  }

  const RmsNormTilingData tiling = TileRmsNorm<T>(rows, columns, kEpsilon, chip());
  return run("rms_norm", tiling.rows.blockDim,
             {buffer("x", x, GmRole::Input), buffer("gamma", gamma, GmRole::Input),
              buffer("y", y, GmRole::Output)},
             kernel, address(x), address(gamma), address(y), tiling) &&
         matches("rms_norm", y, expected);
}

}  // namespace examples
