#pragma once

#include <array>
#include <cstdint>

#include "machine/lookahead.h"
#include "simd/fused/routine.h"

namespace hostcore {

// What a core needs to run routines. In order: plan_prefetches, find, and the routine's code.
class FusedLoop {
 public:
  explicit FusedLoop(Lookahead& lookahead) : lookahead_(lookahead) {}

  void reset(Isa isa) {
    isa_ = isa;
    block_lanes_ = simd::kBlockVectors * simd::vector_lanes_of(isa);
  }
  Isa isa() const { return isa_; }
  std::uint32_t block_lanes() const { return block_lanes_; }

  // Has the next so many blocks fetch the part of the next tiles that `work` stands for.
  simd::Prefetches plan_prefetches(std::uint32_t blocks, std::uint64_t work) {
    constexpr std::uint32_t kMostLines = 8;
    std::uint32_t count = 0;
    std::uint32_t fastest = 0;
    lookahead_.hand_out(work, [&](std::uintptr_t begin, std::uintptr_t end) {
      const std::uint32_t pace = static_cast<std::uint32_t>(end - begin) / blocks;
      frame.ahead[count++] = {begin, pace};
      fastest = std::max(fastest, pace);
    });
    return {count, std::min<std::uint32_t>(divide_up(fastest, kCacheLineBytes), kMostLines)};
  }

  // As routine_for, but quick for a recent formula.
  const simd::Routine& find(const simd::Formula& formula);

  simd::Frame frame;

 private:
  static_assert(Lookahead::kMostStreams <= simd::kMostPrefetches);

  Lookahead& lookahead_;
  Isa isa_ = Isa::Sse2;
  std::uint32_t block_lanes_ = 0;
  std::array<const simd::Routine*, 128> recent_{};  // by a hash of the formula
};

}  // namespace hostcore
