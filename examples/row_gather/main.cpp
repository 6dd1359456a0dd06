#include "common/verify.h"
#include "row_gather/row_gather_kernel.h"

using namespace examples;
using hostcore::GmRole;

template <class T>
bool verify(uint32_t count, uint32_t columns) {
  constexpr uint32_t kTableRows = 300;
  std::vector<T> table = random_values<T>(kTableRows * columns, -1, 1);
  std::vector<int32_t> indices = random_values<int32_t>(count, 0, kTableRows - 0.5F, 2);
  std::vector<T> y(count * columns);
  std::vector<double> expected;
  for (const int32_t index : indices) {
    const auto row = table.begin() + index * columns;
    expected.insert(expected.end(), row, row + columns);
  }

  const RowTiling tiling = TileRowGather<T>(count, columns, hostcore::chip_in_use());
  return run("row_gather", tiling.blockDim,
             {buffer("table", table, GmRole::Input), buffer("indices", indices, GmRole::Input),
              buffer("y", y, GmRole::Output)},
             row_gather_kernel<T>, address(table), address(indices), address(y), tiling) &&
         matches("row_gather", y, expected, {0, 0});
}

int main() { return verify<float>(1000, 768) && verify<half>(5000, 50) ? 0 : 1; }
