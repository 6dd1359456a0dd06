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

// The running thread's. They live in the library, so that every loaded kernel sees the same ones.
#define HOSTCORE_THREAD_VARIABLE \
  [[gnu::tls_model("initial-exec")]] HOSTCORE_API extern constinit thread_local Dim3
HOSTCORE_THREAD_VARIABLE threadIdx;
HOSTCORE_THREAD_VARIABLE blockDim;
HOSTCORE_THREAD_VARIABLE blockIdx;
HOSTCORE_THREAD_VARIABLE gridDim;
#undef HOSTCORE_THREAD_VARIABLE

// Runs the threads of one row, from threadIdx.x up to `end`, which a thread that waits cuts short.
using ThreadLoop = void (*)(const void* body, const uint32_t& end);

// The loop is made here so that the compiler can inline a thread's work into it. It stores next to
// nothing of its own, since the host overlaps only as many threads as it has room for their stores.
template <class Body>
void loop_over_threads(const void* body, const uint32_t& end) {
  const Body own = *static_cast<const Body*>(body);
  for (uint32_t x = threadIdx.x; x < end; ++x) {
    threadIdx.x = x;
    own();
  }
}

// Every 950 has this many vector cores, and each takes its blocks in turn.
constexpr uint32_t cores_for_grid(Dim3 grid) {
  const double blocks = static_cast<double>(grid.x) * grid.y * grid.z;
  return blocks < 1 ? 1 : blocks > 56 ? 56 : static_cast<uint32_t>(blocks);
}

// The part of UB that `extern __ubuf__` arrays stand for, as the launch gives it.
HOSTCORE_API void set_dynamic_ub(uint64_t bytes);

// Runs the calling core's blocks.
HOSTCORE_API void run_grid(Dim3 grid, Dim3 block, ThreadLoop loop, const void* body);

template <class Body>
void run_grid(Dim3 grid, Dim3 block, const Body& body) {
  run_grid(grid, block, loop_over_threads<Body>, &body);
}

}  // namespace hostcore::detail
