#pragma once

#include <array>
#include <cstdint>

#include "machine/lookahead.h"

namespace hostcore {

// Long element-wise instructions that have been checked but not yet run. When anything else needs
// local memory, they all run over one strip of lanes, then over the next, so that each finds its
// sources in the host's first-level cache. Every result is still stored.
//
// Lane i of a step depends only on lane i of the steps before it, or `takes` refuses the step. So
// the bits are those of one instruction after another.
class Chain {
 public:
  // Five operands' strips of floats fit 32 KiB with room to spare.
  static constexpr std::uint32_t kStripLanes = 1024;
  static constexpr std::uint32_t kLeastLanes = 2 * kStripLanes;

  struct Step {
    const simd::LaneLoop* loop;
    std::uint8_t* dst;
    const std::uint8_t* src0;
    const std::uint8_t* src1;
    std::uint64_t scalar;
  };

  // A copy of one step's whole result to GM, which goes strip by strip too.
  struct Outlet {
    std::uint8_t* gm;
    const std::uint8_t* result;
    std::uint64_t bytes;
    Lookahead::CopyFunction copy;
  };

  bool is_empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  std::uint32_t lanes() const { return lanes_; }
  // Null unless there is exactly one.
  const Step* only_step() const { return size_ == 1 ? steps_.data() : nullptr; }

  bool takes(const Step& step, std::uint32_t lanes) const;
  void add(const Step& step, std::uint32_t lanes) {
    steps_[size_++] = step;
    lanes_ = lanes;
  }
  bool feeds(const Outlet& outlet) const;

  // Both leave it empty.
  void run(Lookahead& lookahead);
  void run(Lookahead& lookahead, const Outlet& outlet);

 private:
  struct Lanes {
    const std::uint8_t* start;
    std::uint64_t bits;
  };

  // Whether some lane of one shares bytes with a different lane of the other.
  bool cross(Lanes a, Lanes b) const;
  bool crosses_any(Lanes written) const;
  void run_strip(const Step& step, std::uint64_t first, Lookahead& lookahead) const;

  std::uint32_t size_ = 0;
  std::uint32_t lanes_ = 0;
  std::array<Step, 16> steps_;
};

}  // namespace hostcore
