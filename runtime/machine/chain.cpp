#include "machine/chain.h"

#include <algorithm>
#include <span>

#include "hostcore/blocks.h"

namespace hostcore {

bool Chain::cross(Lanes a, Lanes b) const {
  const auto first = reinterpret_cast<std::uintptr_t>(a.start);
  const auto second = reinterpret_cast<std::uintptr_t>(b.start);
  return first < second + divide_up(lanes_ * b.bits, 8) &&
         second < first + divide_up(lanes_ * a.bits, 8) && (first != second || a.bits != b.bits);
}

bool Chain::crosses_any(Lanes written) const {
  return std::ranges::any_of(std::span(steps_.data(), size_), [&](const Step& step) {
    return cross(written, {step.dst, step.loop->dst_bits}) ||
           cross(written, {step.src0, step.loop->src_bits}) ||
           cross(written, {step.src1, step.loop->src_bits});
  });
}

bool Chain::takes(const Step& step, std::uint32_t lanes) const {
  if (size_ == 0) return true;
  if (size_ == steps_.size() || lanes != lanes_ || crosses_any({step.dst, step.loop->dst_bits}))
    return false;
  return std::ranges::none_of(std::span(steps_.data(), size_), [&](const Step& earlier) {
    const Lanes written{earlier.dst, earlier.loop->dst_bits};
    return cross(written, {step.src0, step.loop->src_bits}) ||
           cross(written, {step.src1, step.loop->src_bits});
  });
}

bool Chain::feeds(const Outlet& outlet) const {
  const auto steps = std::span(steps_.data(), size_);
  const auto source = std::ranges::find(steps, outlet.result, &Step::dst);
  return source != steps.end() &&
         std::uint64_t{lanes_} * source->loop->dst_bits == outlet.bytes * 8 &&
         !crosses_any({outlet.gm, source->loop->dst_bits});
}

inline void Chain::run_strip(const Step& step, std::uint64_t first, Lookahead& lookahead) const {
  const simd::LaneLoop& loop = *step.loop;
  const std::uint64_t skipped = first * loop.src_bits / 8;
  lookahead.run(loop, step.dst + first * loop.dst_bits / 8, step.src0 + skipped,
                step.src1 + skipped, std::min<std::uint64_t>(kStripLanes, lanes_ - first),
                step.scalar);
}

void Chain::run(Lookahead& lookahead) {
  for (std::uint64_t first = 0; first < lanes_; first += kStripLanes) {
    for (std::uint32_t i = 0; i < size_; ++i) run_strip(steps_[i], first, lookahead);
  }
  clear();
}

void Chain::run(Lookahead& lookahead, const Outlet& outlet) {
  const std::uint64_t lane_bytes = outlet.bytes / lanes_;
  const auto gm = reinterpret_cast<std::uintptr_t>(outlet.gm);
  std::uint64_t copied = 0;
  const auto copy_up_to = [&](std::uint64_t end) {
    if (end <= copied) return;
    outlet.copy(outlet.gm + copied, outlet.result + copied, end - copied);
    copied = end;
  };
  // A strip leaves in slices, between the steps of the next, so that memory is written meanwhile.
  // Slices end on cache lines, which streaming stores have to fill.
  const std::uint64_t slice = divide_up(kStripLanes * lane_bytes, size_);
  for (std::uint64_t first = 0; first < lanes_; first += kStripLanes) {
    const std::uint64_t ready = first * lane_bytes;
    for (std::uint32_t i = 0; i < size_; ++i) {
      if (first != 0) {
        const std::uint64_t end = ready - std::min(ready, (size_ - 1 - i) * slice);
        copy_up_to(std::max(round_down(gm + end, kCacheLineBytes), gm) - gm);
      }
      run_strip(steps_[i], first, lookahead);
    }
  }
  lookahead.copy(outlet.copy, outlet.gm + copied, outlet.result + copied, outlet.bytes - copied);
  clear();
}

}  // namespace hostcore
