#include "common/verify.h"
#include "simt_gather/simt_gather_kernel.h"

using namespace examples;
using hostcore::GmRole;

template <class T>
bool verify(uint32_t count) {
  constexpr uint32_t kTableSize = 5000;
  std::vector<T> table = random_values<T>(kTableSize, -1, 1);
  std::vector<int32_t> indices = random_values<int32_t>(count, 0, kTableSize - 0.5F, 2);
  std::vector<T> y(count);
  std::vector<double> expected;
  for (const int32_t index : indices) expected.push_back(table[index]);

  return run("simt_gather", chip().vector_cores,
             {buffer("table", table, GmRole::Input), buffer("indices", indices, GmRole::Input),
              buffer("y", y, GmRole::Output)},
             simt_gather_kernel<T>, address(table), address(indices), address(y), count) &&
         matches("simt_gather", y, expected, {0, 0});
}

int main() { return verify<float>(200003) && verify<half>(77) ? 0 : 1; }
