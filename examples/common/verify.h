#pragma once

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "hostcore/launch.h"
#include "kernel_operator.h"

// The host side that the examples share: inputs, the launch, and the comparison.
namespace examples {

template <class T>
std::vector<T> random_values(std::size_t count, float low, float high, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> between(low, high);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(between(random));
  return values;
}

// Declaring a vector makes the runtime check every access against its exact size.
template <class T>
hostcore::GmBuffer buffer(const char* name, const std::vector<T>& values, hostcore::GmRole role) {
  return {values.data(), values.size() * sizeof(T), name, role};
}

template <class T>
std::uint8_t* address(std::vector<T>& values) {
  return reinterpret_cast<std::uint8_t*>(values.data());
}

// The chip that the example is built for, unless HOSTCORE_CHIP names another.
inline const hostcore::Chip& chip() {
  const bool is_for_950 = __CCE_AICORE__ == 310 && hostcore::chip_from_environment() == nullptr;
  return is_for_950 ? hostcore::find_chip("Ascend950") : hostcore::chip_in_use();
}

// Prints any findings, and is true when there were none.
template <class Kernel, class... Arguments>
bool run(const char* name, std::uint32_t block_dim, const std::vector<hostcore::GmBuffer>& buffers,
         Kernel kernel, Arguments... arguments) {
  const hostcore::LaunchResult result = hostcore::launch(
      {.kernel = name, .block_dim = block_dim, .buffers = buffers, .compiled_for = &chip()}, kernel,
      arguments...);
  bool clean = true;
  for (const hostcore::Fault& finding : result.findings) {
    std::fputs(to_string(finding).c_str(), stderr);
    clean = clean && finding.severity == hostcore::Severity::Note;
  }
  return clean;
}

struct Tolerance {
  double relative;
  double absolute;
};

// A few roundings in float, or one in half.
template <class T>
constexpr Tolerance kTolerance = sizeof(T) == 2 ? Tolerance{6e-4, 1e-7} : Tolerance{4e-6, 1e-12};

template <class T>
bool matches(const char* what, const std::vector<T>& actual, const std::vector<double>& expected,
             Tolerance tolerance = kTolerance<T>) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double value = static_cast<float>(actual[i]);
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(expected[i]);
    if (!(std::abs(value - expected[i]) <= allowed)) {
      std::printf("%s: element %zu is %.9g, not %.9g\n", what, i, value, expected[i]);
      return false;
    }
  }
  std::printf("%s: %zu %s values are right\n", what, expected.size(),
              name_of(hostcore::dtype_of<T>));
  return true;
}

}  // namespace examples
