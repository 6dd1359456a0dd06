#pragma once

#include <array>
#include <cstdint>

#include "machine/lookahead.h"
#include "simd/fused/routine.h"

namespace hostcore {

// Where a core puts together the loop that it runs next. In order: the formula's terms, `find`, the
// frame, and the routine's `run`.
class FusedLoop {
 public:
  explicit FusedLoop(Lookahead& lookahead) : lookahead_(lookahead) {}

  void reset(Isa isa) { isa_ = isa; }
  Isa isa() const { return isa_; }
  std::uint32_t block_lanes() const { return simd::kBlockVectors * simd::vector_lanes_of(isa_); }

  // The routine for the first `count` terms. Over this many blocks it will prefetch the part of the
  // next tiles that `work` stands for: see Lookahead.
  const simd::Routine& find(std::uint32_t count, simd::Ending ending, std::uint32_t blocks,
                            std::uint64_t work);

  simd::Formula formula;
  simd::Frame frame;

 private:
  Lookahead& lookahead_;
  Isa isa_ = Isa::Sse2;
  std::array<const simd::Routine*, 128> recent_{};  // by a hash of the formula
};

}  // namespace hostcore
