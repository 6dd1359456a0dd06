#pragma once

#include <cstdint>
#include <optional>

#include "hostcore/half.h"
#include "hostcore/launch.h"
#include "kernel_tiling/cube_tiling.h"

// C = A x B in one call, on the caller's own dense row-major buffers. No byte outside them is
// touched, and C must not overlap A or B.
//
// Each element is summed along K in order, so its bits depend on neither the tiling, the
// instruction set nor the thread count. A bad argument or a tiling that does not fit throws
// InputError, before anything is written.
namespace hostcore {

// A is m x k, B is k x n, and C is m x n. Each is below 2^31, and may be 0.
struct MatmulProblem {
  DType type = DType::Float32;  // of A and B: float16, bfloat16, float32 or int8
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;
  // int32 for int8. Otherwise float32, unless this asks for float16 or bfloat16.
  std::optional<DType> output_type;
};

// What is left unset is chosen. Tile sizes count elements.
struct MatmulChoice {
  const Chip* chip = nullptr;
  std::optional<std::uint32_t> cores;    // the most cube cores to use
  std::optional<std::uint32_t> buffers;  // 1, or 2 for double buffering
  std::optional<std::uint32_t> stage;    // 1 to 4: which kernel of docs/matmul.md; 4 by default
  // What is copied from GM at once. L0C holds l1_m x l1_n. Each is a multiple of its L0 size.
  std::optional<std::uint32_t> l1_m;
  std::optional<std::uint32_t> l1_n;
  std::optional<std::uint32_t> l1_k;
  // What one Mmad multiplies. Multiples of 16; for int8, l0_n and l0_k of 32.
  std::optional<std::uint32_t> l0_m;
  std::optional<std::uint32_t> l0_n;
  std::optional<std::uint32_t> l0_k;

  bool operator==(const MatmulChoice&) const = default;
};

struct MatmulPlan {
  MatmulProblem problem;  // with its output type
  MatmulChoice choice;    // with nothing left unset; it gives this plan again
  TCubeTiling tiling;     // what the kernel receives
  std::uint32_t block_dim = 1;
  std::uint64_t launches = 1;
  std::uint32_t l1_bytes = 0;  // in use on each core
  std::uint32_t l0a_bytes = 0;
  std::uint32_t l0b_bytes = 0;
  std::uint32_t l0c_bytes = 0;
};

// A tiling for the NPU: the choice's chip, or else the one in use.
HOSTCORE_API MatmulPlan plan_matmul(const MatmulProblem& problem, const MatmulChoice& choice = {});

// The tiling suits this CPU, unless a chip or any part of a tiling is named.
HOSTCORE_API LaunchResult matmul(const MatmulProblem& problem, const void* a, const void* b,
                                 void* c, const MatmulChoice& choice = {},
                                 const RunOptions& options = {});

template <class In, class Out>
LaunchResult matmul(const In* a, const In* b, Out* c, std::uint64_t m, std::uint64_t n,
                    std::uint64_t k, const MatmulChoice& choice = {},
                    const RunOptions& options = {}) {
  return matmul({dtype_of<In>, m, n, k, dtype_of<Out>}, a, b, c, choice, options);
}

}  // namespace hostcore
