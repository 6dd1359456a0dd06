#pragma once

#include <stdint.h>

#include "hostcore/export.h"

// What a launch of a grid of SIMT blocks needs. Host code includes this too.
namespace hostcore::detail {

struct Dim3 {
  constexpr Dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1)
      : x(width), y(height), z(depth) {}

  uint32_t x, y, z;
};

// Every 950 has this many vector cores, and each takes its blocks in turn.
constexpr uint32_t cores_for_grid(Dim3 grid) {
  const double blocks = static_cast<double>(grid.x) * grid.y * grid.z;
  return blocks < 1 ? 1 : blocks > 56 ? 56 : static_cast<uint32_t>(blocks);
}

// The part of UB that `extern __ubuf__` arrays stand for, as the launch gives it.
HOSTCORE_API void set_dynamic_ub(uint64_t bytes);

// Runs the calling core's blocks.
HOSTCORE_API void run_grid(Dim3 grid, Dim3 block, void (*thread)(const void*), const void* work);

template <class Work>
void run_grid(Dim3 grid, Dim3 block, const Work& work) {
  run_grid(
      grid, block, [](const void* given) { (*static_cast<const Work*>(given))(); }, &work);
}

}  // namespace hostcore::detail
