#pragma once

#include <cstdint>

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/simt_grid.h"

// The Ascend 950's SIMT functions. The threads of a block run one after another, as a loop. One
// that has to wait for others keeps its stack, and the loop goes on with the next on a new one.
namespace hostcore::detail {

inline constexpr std::uint32_t kWarpThreads = 32;

// The most threads that the running function was built for, or 0 if that is not known.
[[gnu::tls_model(
    "initial-exec")]] HOSTCORE_API extern constinit thread_local std::uint32_t thread_bound;
inline void declare_bound(std::uint32_t threads, std::uint32_t /*least_blocks*/ = 0) {
  thread_bound = threads;
}

// What the launch gave, or else all of UB.
HOSTCORE_API Local dynamic_part_of_ub(Site site);

// The running thread's number in its block, with x counting fastest.
inline std::uint32_t thread_number() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

HOSTCORE_API void run_thread_block(Dim3 size, std::uint32_t bound, ThreadLoop loop,
                                   const void* body, Site site);

template <class Body>
void run_threads(Dim3 size, std::uint32_t bound, const Body& body, Site site) {
  run_thread_block(size, bound, loop_over_threads<Body>, &body, site);
}

HOSTCORE_API void meet_in_block(Site site);

// What the threads of a warp brought to one call, by lane. It is good until the next such call.
struct WarpValues {
  std::uint32_t active = 0;  // a bit for each lane that made the call
  std::uint64_t bits[kWarpThreads] = {};

  template <class T>
  T at(std::uint32_t lane) const {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits[lane], sizeof(T));
    return value;
  }
};
HOSTCORE_API const WarpValues& meet_in_warp(std::uint64_t bits, Site site);

// One value of any element type as another. `rounding` is a RoundMode.
HOSTCORE_API std::uint64_t convert_bits(std::uint64_t bits, DType from, DType to,
                                        std::uint8_t rounding, bool saturates);

// Checks an atomic's address in UB or GM, and shows the access to observers.
HOSTCORE_API void note_atomic(void* address, std::uint32_t bytes, DType type, Site site);

// Replaces *address by change(*address), and returns what it was.
template <class T, class Change>
T change_atomically(T* address, Change change, Site site) {
  note_atomic(address, sizeof(T), dtype_of<T>, site);
  T old, changed;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    changed = change(old);
  } while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED));
  return old;
}

}  // namespace hostcore::detail
