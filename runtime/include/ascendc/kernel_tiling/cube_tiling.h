#pragma once

#include <cstdint>

#include "hostcore/detail/cube_tiling_fields.h"

// One type for kernels and host tilers, so that a main.cpp may see both through using-directives.
enum class CubeFormat : std::uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

// How a matrix product is cut up:
//   M, N, Ka, Kb                  the whole matrices, which give the row pitches
//   singleCore*, usedCoreNum      one core's part; the kernel offsets its own tensors
//   baseM, baseN, baseK           one Mmad; times dbL0A, dbL0B or dbL0C, it must fit L0A, L0B and
//   L0C stepM, stepN, stepKa, stepKb  the L1 tile, in base blocks depthA1, depthB1 base blocks in
//   L1; twice the tile for double buffering iterateOrder                  0 gives blocks along M
//   first, and 1 along N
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
