#pragma once

#include <cstdint>

#include "hostcore/detail/cube_tiling_fields.h"

// One type for kernels and host tilers, so that a main.cpp may see both through using-directives.
enum class CubeFormat : std::uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

// How a matrix product is cut up: among cores (singleCore*), into L1 tiles (step*, counted in base
// blocks), and into the base blocks that one Mmad multiplies. docs/matmul.md lists the fields.
struct TCubeTiling {
#define HOSTCORE_DECLARE_FIELD(name) std::int32_t name = 0;
  HOSTCORE_CUBE_TILING_FIELDS(HOSTCORE_DECLARE_FIELD)
#undef HOSTCORE_DECLARE_FIELD
};

namespace AscendC {
namespace tiling {
using ::TCubeTiling;
}  // namespace tiling
}  // namespace AscendC
