#pragma once

#include <cstdint>

namespace hostcore {

// Which cores a launch of N blocks starts. An unsplit chip always starts N cores with both units.
enum class KernelType : std::uint8_t {
  Inferred,    // VectorOnly, unless the kernel's code shows that it needs more
  VectorOnly,  // N vector cores
  CubeOnly,    // N cube cores
  Mix1To1,     // N of each
  Mix1To2,     // N cube cores and 2N vector cores
};

namespace detail {
using AnyFunction = void (*)();
}

}  // namespace hostcore
