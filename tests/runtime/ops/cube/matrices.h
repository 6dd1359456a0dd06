#pragma once

#include <cmath>
#include <limits>
#include <random>

#include "support/kernel_test.h"

// Random matrices, their layouts by the textbook formulas, and a product in double to compare with.
namespace hostcore::testing {

struct Matrix {
  std::size_t rows;
  std::size_t columns;
  std::vector<double> values = std::vector<double>(rows * columns);

  double& at(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  double at(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
};

// Every value is one that T holds exactly.
template <class T>
Matrix random_matrix(std::size_t rows, std::size_t columns, std::mt19937& random) {
  Matrix matrix{rows, columns};
  for (double& value : matrix.values) {
    const auto bits = static_cast<std::int32_t>(random());
    if constexpr (is_float(dtype_of<T>)) {
      value = static_cast<float>(T(std::ldexp(bits, -31)));
    } else {
      value = bits >> (dtype_of<T> == DType::Int4 ? 28 : 24);
    }
  }
  return matrix;
}

struct Storage {
  bool transposed = false;
  bool nz = false;
};

template <class T>
GmArray<T> stored(const Matrix& matrix, Storage storage = {}) {
  constexpr std::size_t kC0 = 256 / bits_of(dtype_of<T>);
  const std::size_t rows = storage.transposed ? matrix.columns : matrix.rows;
  const std::size_t columns = storage.transposed ? matrix.rows : matrix.columns;
  const std::size_t padded_rows = (rows + 15) / 16 * 16;
  GmArray<T> array(storage.nz ? padded_rows * ((columns + kC0 - 1) / kC0 * kC0) : rows * columns);
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) {
      const double value = storage.transposed ? matrix.at(c, r) : matrix.at(r, c);
      const std::size_t at =
          storage.nz ? (c / kC0 * padded_rows + r) * kC0 + c % kC0 : r * columns + c;
      if constexpr (dtype_of<T> == DType::Int4) {
        array.address()[at / 2] |= (static_cast<int>(value) & 0xF) << at % 2 * 4;
      } else {
        array[at] = static_cast<T>(value);
      }
    }
  }
  return array;
}

// A product, and how far from it a sum in float may lie.
struct Product {
  Product(const Matrix& a, const Matrix& b, const Matrix* bias = nullptr)
      : exact{a.rows, b.columns}, bound{a.rows, b.columns} {
    const double* right = b.values.data();
    for (std::size_t r = 0; r < a.rows; ++r) {
      const double* left = a.values.data() + r * a.columns;
      for (std::size_t c = 0; c < b.columns; ++c) {
        double sum = bias != nullptr ? bias->at(0, c) : 0;
        double size = __builtin_fabs(sum);
        for (std::size_t k = 0; k < a.columns; ++k) {
          const double term = left[k] * right[k * b.columns + c];
          sum += term;
          size += __builtin_fabs(term);
        }
        exact.at(r, c) = sum;
        bound.at(r, c) = size * static_cast<double>(a.columns + 1) * 0x1p-24;
      }
    }
  }

  // Integers must be exact. `actual` is row-major.
  template <class T>
  ::testing::AssertionResult matches(const T* actual) const {
    const double rounding = dtype_of<T> == DType::Float16 ? 0x1p-11 : sizeof(T) == 2 ? 0x1p-8 : 0;
    for (std::size_t i = 0; i < exact.values.size(); ++i) {
      const double expected = exact.values[i];
      const double allowed = is_float(dtype_of<T>)
                                 ? 2 * bound.values[i] + rounding * (std::abs(expected) + 0x1p-14)
                                 : 0;
      if (!(std::abs(static_cast<double>(actual[i]) - expected) <= allowed)) {
        return ::testing::AssertionFailure()
               << "(" << i / exact.columns << ", " << i % exact.columns << ") is " << +actual[i]
               << ", not " << expected;
      }
    }
    return ::testing::AssertionSuccess();
  }

  Matrix exact;
  Matrix bound;
};

inline const RunOptions kChecked{.mode = Mode::Check};

// Not even a warning.
inline ::testing::AssertionResult is_clean(const LaunchResult& result) {
  for (const Fault& fault : result.findings) {
    if (fault.severity != Severity::Note) return ::testing::AssertionFailure() << to_string(fault);
  }
  return ::testing::AssertionSuccess();
}

}  // namespace hostcore::testing
