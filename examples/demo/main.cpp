// Runs Add and Ceil on tensors that neither start nor end on a block, verifies every element, and
// prints the speed.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "hostcore/elementwise.h"

namespace {

template <class Run>
double median_seconds(Run run) {
  std::vector<double> times;
  for (int i = 0; i < 7; ++i) {
    const auto start = std::chrono::steady_clock::now();
    const hostcore::LaunchResult result = run();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!result.ok()) {
      std::fputs(to_string(*result.error()).c_str(), stderr);
      std::exit(1);
    }
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class T>
bool demonstrate(std::size_t count) {
  std::vector<T> memory(3 * count + 1);
  T* x = memory.data() + 1;
  T* y = x + count;
  T* z = y + count;
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = static_cast<float>(i % 2003) / 7 - 140;
    y[i] = static_cast<float>(i % 1009) / 3;
  }
  const hostcore::TilingChoice tiling{.chip = &hostcore::default_chip()};
  bool all_right = true;
  for (const bool adds : {true, false}) {
    for (const hostcore::Mode mode : {hostcore::Mode::Exact, hostcore::Mode::Fast}) {
      std::fill_n(z, count, T(0.5));
      const double seconds = median_seconds([&] {
        return adds ? hostcore::add(x, y, z, count, tiling, {.mode = mode})
                    : hostcore::ceil(x, z, count, tiling, {.mode = mode});
      });
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const float input = x[i];
        wrong += z[i] != T(adds ? input + y[i] : std::ceil(input)) ? 1 : 0;
      }
      const double bytes = static_cast<double>((adds ? 3 : 2) * count * sizeof(T));
      std::printf("%-5s %-8s %-6s %7.2f ms %6.1f GB/s  %s\n", adds ? "add" : "ceil",
                  name_of(hostcore::dtype_of<T>), name_of(mode), seconds * 1e3,
                  bytes / seconds / 1e9, wrong == 0 ? "verified" : "WRONG");
      all_right = all_right && wrong == 0;
    }
  }
  return all_right;
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t count = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 20'000'003;
  std::printf("\n%zu elements, with the tiling of %s, on this CPU's %s:\n", count,
              hostcore::default_chip().name.c_str(), name_of(hostcore::default_isa()));
  const bool floats_right = demonstrate<float>(count);
  return demonstrate<hostcore::Half>(count) && floats_right ? 0 : 1;
}
