#pragma once

#include <array>
#include <cstdint>

#include "ops/cube/matmul_feed.h"

namespace hostcore::cube {

// A block of C, in elements.
struct Block {
  std::uint32_t row;
  std::uint32_t column;
  std::uint32_t rows;
  std::uint32_t columns;
};

// Both kinds of core run the kernel, and only one of them acts on each object.
bool acts_on(const Core& core, bool on_cube_core);
// Raises a fault unless the job is complete and its sizes make sense.
void check_job(const detail::MatmulJob& job, Site site);
std::uint64_t count_blocks(const TCubeTiling& tiling);
// The blocks in the order that Iterate gives them.
Block block_at(const TCubeTiling& tiling, std::uint64_t index);

// One core's cube unit, as the Matmul API drives it. All of the core's Matmul objects share it, in
// what the kernel has left of L1 and L0, and it works for one of them at a time.
class MatmulEngine {
 public:
  bool works_for(const detail::MatmulState& state) const { return owner_ == &state; }
  // Lays out the buffers for state.running, or raises `capacity`. With `keeps_sums`, L0C stays.
  void begin(Core& core, const detail::MatmulState& state, bool keeps_sums, Site site);
  // Says that until the last block is computed, nothing is stored to GM but `output`.
  void expect_only(const Core& core, const GmSpan& output, Site site);
  // Into L0C; with `adds`, onto the block that is there.
  void compute(Core& core, const Block& block, bool adds, Site site);
  // The block last computed. Fills in the source and the scales of `copy`, and issues it.
  void deliver(Core& core, const Block& block, detail::StripCopy copy, const Place& scales,
               Site site);
  // Leaves no flag set.
  void settle(Core& core, Site site);

 private:
  Local fetch_bias(Core& core, const Block& block, Site site);
  void compute_in_place(Core& core, const Block& block, bool adds, Site site);
  Local sums() const { return l0c_ + c_bank_ * c_bytes_; }

  const detail::MatmulState* owner_ = nullptr;
  detail::MatmulJob job_;
  Feed left_{0};
  Feed right_{2};
  Local l0a_, l0b_, l0c_, bias_, bias_sums_, spare_l1_;
  std::uint32_t a_bytes_ = 0;  // of one bank
  std::uint32_t b_bytes_ = 0;
  std::uint32_t c_bytes_ = 0;
  std::uint32_t banks_ = 1;  // of L0A and L0B
  std::uint32_t bank_ = 0;
  std::uint32_t c_banks_ = 1;
  std::uint32_t c_bank_ = 0;
  // The copies through L1 and L0 are skipped if nobody watches them, and A and B cannot change.
  bool reads_in_place_ = false;
  bool has_undelivered_sums_ = false;
  std::array<ReuseFlag, 2> operands_free_{ReuseFlag(0), ReuseFlag(1)};
  std::array<ReuseFlag, 2> sums_free_{ReuseFlag(0), ReuseFlag(1)};
  ReuseFlag bias_free_{2};
};

}  // namespace hostcore::cube
