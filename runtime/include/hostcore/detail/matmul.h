#pragma once

#include "hostcore/detail/cube.h"
#include "hostcore/detail/state.h"
#include "kernel_tiling/cube_tiling.h"

// The Matmul API's object is this state; its calls run in the library, on the calling core.
namespace hostcore::detail {

struct MatmulMatrix {
  DType type = DType::Opaque;
  bool is_nz = false;
  bool is_set = false;
  bool transposed = false;
  Place place;
};

// A kernel's replacements for the copies of one base block, and the two words that they are given.
// Null keeps hostcore's own copy.
struct MatmulCallbacks {
  // `row` and `column` count base blocks: along M and K for A, along K and N for B.
  using CopyIn = void (*)(const MatmulCallbacks& self, Local l1, const void* matrix, int row,
                          int column, int rows, int columns);
  // The callback stands in for `copy`.
  using CopyOut = void (*)(const MatmulCallbacks& self, const StripCopy& copy);

  CopyIn copy_a = nullptr;
  CopyIn copy_b = nullptr;
  CopyOut copy_out = nullptr;
  std::uint64_t tiling_word = 0;
  std::uint64_t data_word = 0;
};

// What the Set calls have said.
struct MatmulJob {
  TCubeTiling tiling;        // SetTail and SetOrgShape change this copy
  std::int32_t c_pitch = 0;  // SetOrgShape's Kc; 0 for N
  bool has_tiling = false;
  bool loads_whole_tiles = false;  // MDL: an L1 tile comes in one copy, not block by block
  bool takes_long_rows = false;    // intrinsicsCheck
  MatmulMatrix a;
  MatmulMatrix b;
  MatmulMatrix bias;
};

struct MatmulOutput {
  Place place;
  DType type;
  bool is_nz;
  bool pads_rows;  // ND_ALIGN: every row takes whole 32-byte blocks
  std::uint8_t atomic;
  bool sequential;
};

struct MatmulState {
  bool on_cube_core = false;  // or else on the vector cores, as clients of the cube core
  MatmulJob next;
  MatmulJob running;  // `next`, as it was at the first Iterate
  Conversion::Scale scale = Conversion::Scale::None;
  std::uint64_t scale_word = 0;
  Place scale_words;
  Place workspace;
  Local local_workspace;
  Hf32 rounding = Hf32::Off;
  MatmulCallbacks callbacks;
  const char* lacked_option = nullptr;  // refused when the object first computes
  const char* guessed_rule = nullptr;   // noted then

  bool restarts = true;  // the next Iterate begins a product
  bool asynchronous = false;
  bool holds_block = false;  // block `computed - 1` is in L0C, or was
  bool delivered = false;    // and has been fetched
  bool is_partial_sum = false;
  std::uint64_t announced = 0;  // blocks for which Iterate returned true
  std::uint64_t computed = 0;
  std::uint64_t batched_products = 0;  // that IterateNBatch left in the workspace
  std::uint64_t fetched_products = 0;
};

// Values as in Ascend C's LayoutMode.
enum class BatchLayout : std::uint8_t { None, BSNGD, SBNGD, BNGS1S2, Normal };

// One IterateBatch, or `rounds` of them in a row.
struct MatmulBatch {
  struct Side {
    BatchLayout layout;
    std::uint32_t stride;  // elements from matrix to matrix; 0 for what the layout gives
  };
  Side a;
  Side b;
  Side c;
  std::uint32_t a_count;
  std::uint32_t b_count;
  std::uint32_t rounds;
  bool must_fit_l1;
  bool has_bias_for_each;
};

// REGIST_MATMUL_OBJ. True on a cube core that only serves its vector cores, and so may leave.
HOSTCORE_API bool register_matmul(bool on_cube_core, std::int32_t objects, Site site);

HOSTCORE_API bool matmul_iterate(MatmulState& state, bool waits, bool adds, Site site);
HOSTCORE_API void matmul_fetch(MatmulState& state, const MatmulOutput& output, bool waits,
                               Site site);
// Writes the block that was just fetched to a second place.
HOSTCORE_API void matmul_fetch_again(MatmulState& state, const MatmulOutput& output, bool waits,
                                     Site site);
// Fetches the next block into SetWorkspace's memory, and returns its offset there in elements.
HOSTCORE_API std::uint64_t matmul_fetch_to_workspace(MatmulState& state, MatmulOutput output,
                                                     Site site);
HOSTCORE_API void matmul_iterate_all(MatmulState& state, const MatmulOutput& output, bool waits,
                                     Site site);
// With output.sequential, the products follow one another whatever C's layout.
HOSTCORE_API void matmul_iterate_batch(MatmulState& state, const MatmulBatch& batch,
                                       const MatmulOutput& output, bool waits, Site site);
// The same into SetWorkspace's memory, from which matmul_fetch_batch then takes `products` at a
// time. That returns their offset in elements, and copies them to `local` if it is given.
HOSTCORE_API void matmul_iterate_batches(MatmulState& state, const MatmulBatch& batch,
                                         MatmulOutput output, bool waits, Site site);
HOSTCORE_API std::uint64_t matmul_fetch_batch(MatmulState& state, BatchLayout layout,
                                              std::uint32_t products, const MatmulOutput& output,
                                              const Local* local, Site site);
HOSTCORE_API void matmul_set_hf32(MatmulState& state, bool enabled, std::int32_t mode, Site site);
HOSTCORE_API void matmul_wait(MatmulState& state, Site site);
HOSTCORE_API void matmul_end(MatmulState& state, Site site);

}  // namespace hostcore::detail
