#include "machine/pass.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <limits>
#include <utility>

#include "hostcore/blocks.h"

namespace hostcore {
namespace {

using simd::add_stage;
using simd::Fusion;
using simd::in_memory;
using simd::Place;
using simd::Stage;
using Kind = Outlet::Kind;

// The bytes by which prefetches run ahead of a store to memory that is not in the cache.
constexpr std::size_t kStoreLead = 2048;

// Whether a stage can compute the step and leave its result in registers.
bool can_hand_on(const Fusion* fusion, unsigned held) {
  return fusion != nullptr && fusion->kind != Fusion::Kind::Narrowing &&
         (fusion->kind != Fusion::Kind::OnBits || held != 0);
}

}  // namespace

inline Place Pass::read_by(const LaneStep& step, std::size_t operand) const {
  const unsigned maker = step.makers[operand];
  return maker != kNoStep ? results_[maker] : in_memory(step.reads[operand]);
}

// Streaming stores have to fill whole cache lines. SIZE_MAX if no lane of a block begins one.
std::size_t Pass::lanes_before_a_cache_line() const {
  const std::size_t bits = -reinterpret_cast<std::uintptr_t>(outlet_.to) % kCacheLineBytes * 8;
  if (bits == 0) return 0;
  const bool packs =
      std::ranges::any_of(order_, [&](unsigned step) { return steps_[step].loop->src_bits < 8; });
  const std::size_t lane_bits = last().loop->dst_bits;
  return packs || bits % lane_bits != 0 || bits / lane_bits >= kit_->block_lanes ? SIZE_MAX
                                                                                 : bits / lane_bits;
}

inline void Pass::place_results() {
  // The mask also drops the lanes before the first cache line, so each strip starts its buffer.
  const std::size_t buffer_mask = kStripLanes - kit_->block_lanes;
  StepSet spilled = 0;
  partial_ = 0;
  unsigned in_registers = UINT_MAX;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const unsigned index = order_[i];
    const LaneStep& step = steps_[index];
    const Fusion* fusion = step.loop->fusion;
    if (fusion == nullptr || fusion->kind == Fusion::Kind::Widening) in_registers = UINT_MAX;
    unsigned held = 0;
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      if (step.makers[k] == in_registers) {
        held |= 1U << k;
      } else if (step.makers[k] != kNoStep) {
        spilled |= step_bit(step.makers[k]);
      }
    }
    held_[i] = static_cast<std::uint8_t>(held);
    in_registers = can_hand_on(fusion, held) ? index : UINT_MAX;

    results_[index] = {reinterpret_cast<std::uintptr_t>(buffers_[i].bytes), buffer_mask};
    if ((stored_ & step_bit(index)) == 0) continue;
    if (step.overwritten_bytes == 0) {
      results_[index] = in_memory(step.dst);
    } else {
      partial_ |= step_bit(index);
    }
  }
  held_[order_.size()] = outlet_.folds() && in_registers != UINT_MAX ? 1 : 0;
  spilled_ = spilled;
}

inline Stage* Pass::add_stages(Stage* next, unsigned index, unsigned held) {
  const LaneStep& step = steps_[index];
  const Fusion& fusion = *step.loop->fusion;
  const bool narrows = fusion.kind == Fusion::Kind::Narrowing;
  if (fusion.kind == Fusion::Kind::Widening) {
    next = add_stage(next, fusion.by_held[0], read_by(step, 0));
  } else if (!narrows) {
    if (held == 0) {
      next = add_stage(next, kit_->load, read_by(step, 0));
      held = step.reads[1] == step.reads[0] ? 3 : 1;
    }
    if (step.reads[1] != nullptr) next->operands[1] = read_by(step, 1);
    if (step.reads[2] != nullptr) next->operands[2] = read_by(step, 2);
    next = add_stage(next, fusion.by_held[held], read_by(step, 0), step.scalar);
  }
  const simd::StageCode* stores = narrows ? fusion.by_held : kit_->stores;
  const bool is_kept = ((stored_ | spilled_) & step_bit(index)) != 0;
  if (index != order_.back() || !outlet_.copies())
    return is_kept ? add_stage(next, stores[0], results_[index]) : next;
  const unsigned way = (outlet_.kind == Kind::Stream ? simd::StageKit::kStreams : 0) |
                       (is_kept ? simd::StageKit::kTwice : 0);
  next->operands[1] = results_[index];
  return add_stage(next, stores[way], in_memory(outlet_.to), outlet_.is_far ? kStoreLead : 0);
}

Stage* Pass::close_program(Stage* next, std::uint32_t lanes, std::size_t steps) {
  const Stage* const first = next;
  std::size_t size = 0;
  const auto add = [&](std::uintptr_t begin, std::uintptr_t end) {
    const std::uint32_t each = static_cast<std::uint32_t>(end - begin) * kit_->block_lanes / lanes;
    const auto lines = static_cast<std::uint32_t>((std::max(each, 1U) - 1) / kCacheLineBytes);
    size = std::min<std::size_t>(std::bit_width(lines), 3);
    next = add_stage(next, kit_->prefetches[0][size], {begin, 0}, each);
  };
  if (steps != 0) lookahead_.hand_out(std::uint64_t{lanes} * sizeof(float) * steps, add);
  if (next == first) return add_stage(next, kit_->again, {});
  // The last prefetch also goes back for the next block, which saves a jump.
  next[-1].code = kit_->prefetches[1][size];
  return next;
}

inline Stage* Pass::end_program(const Stage* first, Stage* next) {
  if (first == next) return next;
  segments_[segment_count_++] = {first};
  return close_program(next, lanes_, std::exchange(has_program_, true) ? 0 : order_.size());
}

inline void Pass::plan_segments() {
  segment_count_ = 0;
  has_program_ = false;
  Stage* first = stages_.data();
  Stage* next = first;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    // A step that joins no other is quicker in its own loop, unless stages can hide the wait for
    // memory behind its work.
    const Fusion* fusion = steps_[order_[i]].loop->fusion;
    if ((held_[i] | held_[i + 1]) != 0 ||
        (i + 1 == order_.size() && outlet_.is_far && fusion != nullptr &&
         fusion->kind == Fusion::Kind::Slow)) {
      next = add_stages(next, order_[i], held_[i]);
      continue;
    }
    first = next = end_program(first, next);
    segments_[segment_count_++] = {nullptr, order_[i]};
  }
  if (outlet_.folds()) {
    if (held_[order_.size()] == 0) next = add_stage(next, kit_->load, results_[order_.back()]);
    next = add_stage(next, kit_->folds[static_cast<int>(outlet_.kind)], in_memory(outlet_.to));
  }
  end_program(first, next);
}

void Pass::run_step(unsigned index, Place result, std::size_t first, std::size_t end, bool stream) {
  const LaneStep& step = steps_[index];
  const simd::LaneLoop& loop = *step.loop;
  std::uint8_t* dst = result.at(first, loop.dst_bits);
  if (loop.reads_dst && read_by(step, 2) != result)
    std::memcpy(dst, read_by(step, 2).at(first, loop.dst_bits), (end - first) * loop.dst_bits / 8);
  const std::uint8_t* src0 = loop.sources > 0 ? read_by(step, 0).at(first, loop.src_bits) : dst;
  const std::uint8_t* src1 = loop.sources > 1 ? read_by(step, 1).at(first, loop.src_bits) : src0;
  loop.run(dst, src0, src1, end - first, step.scalar, stream);
}

void Pass::store_partial_results(std::size_t first, std::size_t end) {
  for (StepSet left = partial_; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const LaneStep& step = steps_[index];
    const std::size_t bits = step.loop->dst_bits;
    const std::size_t start = first * bits / 8;
    const std::size_t stop = end * bits / 8;
    const std::size_t from = std::clamp<std::size_t>(step.overwritten_bytes, start, stop);
    std::memcpy(step.dst + from, results_[index].at(first, bits) + (from - start), stop - from);
  }
}

void Pass::copy_to_outlet(std::size_t first, std::size_t end) {
  const std::size_t bits = last().loop->dst_bits;
  std::uint8_t* to = outlet_.to + first * bits / 8;
  const std::uint8_t* from = results_[order_.back()].at(first, bits);
  const std::size_t bytes = (end - first) * bits / 8;
  if (outlet_.kind == Kind::Stream) return kit_->stream_copy(to, from, bytes);
  std::memcpy(to, from, bytes);
}

// Whole blocks, within one strip.
void Pass::run_strip(std::size_t first, std::size_t end) {
  if (!has_program_) lookahead_.prefetch((end - first) * sizeof(float) * order_.size());
  for (const Segment& segment : std::span(segments_.data(), segment_count_)) {
    const unsigned step = segment.step;
    if (segment.program != nullptr) {
      kit_->run(segment.program, first, end);
      continue;
    }
    if (step != order_.back() || !outlet_.copies()) {
      run_step(step, results_[step], first, end, false);
      continue;
    }
    if (outlet_.kind == Kind::Copy && outlet_.is_far) {
      const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(outlet_.to) + kStoreLead;
      const std::size_t bits = last().loop->dst_bits;
      prefetch_lines(ahead + first * bits / 8, ahead + end * bits / 8);
    }
    if (stored_ == 0 && !last().loop->reads_dst) {
      run_step(step, in_memory(outlet_.to), first, end, outlet_.kind == Kind::Stream);
    } else {
      run_step(step, results_[step], first, end, false);
      copy_to_outlet(first, end);
    }
  }
  store_partial_results(first, end);
}

// Less than a block, which only the steps' own loops can take.
void Pass::run_edge(std::size_t first, std::size_t end) {
  for (const unsigned step : order_) run_step(step, results_[step], first, end, false);
  store_partial_results(first, end);
  if (outlet_.kind == Kind::None) return;
  if (!outlet_.folds()) return copy_to_outlet(first, end);
  fold_edge(results_[order_.back()].at<float>(first), first, end, outlet_);
}

void Pass::fold_edge(const std::uint8_t* values, std::size_t first, std::size_t end,
                     Outlet outlet) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr float kIdentities[] = {0, -kInfinity, kInfinity};
  const auto fold = static_cast<int>(outlet.kind);
  std::array<float, simd::StageKit::kLongestBlock> padded;
  padded.fill(kIdentities[fold]);
  std::memcpy(padded.data(), values, (end - first) * sizeof(float));
  kit_->fold_loops[fold](outlet.to + first / kBlocksPerRepeat * sizeof(float),
                         reinterpret_cast<std::uint8_t*>(padded.data()), kit_->block_lanes,
                         {reinterpret_cast<std::uintptr_t>(padded.data()), 0});
}

inline void Pass::fold_blocks(const simd::FoldLoop* loops, const std::uint8_t* src,
                              std::uint32_t lanes, Outlet outlet) {
  if (lanes == 0) return;
  loops[static_cast<int>(outlet.kind)](
      outlet.to, src, lanes,
      lookahead_.spread(lanes * sizeof(float), lanes / kit_->block_lanes, src));
}

void Pass::fold(const std::uint8_t* floats, std::uint32_t lanes, Outlet outlet) {
  const std::uint32_t tail = lanes & ~(kit_->block_lanes - 1);
  fold_blocks(kit_->fold_loops, floats, tail, outlet);
  if (tail != lanes) fold_edge(floats + tail * sizeof(float), tail, lanes, outlet);
}

void Pass::run(std::span<const std::uint8_t> order, StepSet stored, std::uint32_t lanes,
               Outlet outlet) {
  // Not value-initialised, so that only the pages in use are ever touched.
  if (buffers_ == nullptr) buffers_.reset(new Buffer[kMostLaneSteps]);
  order_ = order;
  stored_ = stored;
  lanes_ = lanes;
  outlet_ = outlet;
  const Fusion* fusion = last().loop->fusion;
  if (outlet.folds() && order.size() == 1 && stored == 0 && lanes % kit_->block_lanes == 0 &&
      fusion != nullptr && fusion->fold_loops != nullptr) {
    return fold_blocks(fusion->fold_loops, last().reads[0], lanes, outlet);
  }
  std::size_t head = outlet.kind == Kind::Stream ? lanes_before_a_cache_line() : 0;
  if (head > lanes) {
    head = 0;
    outlet_.kind = Kind::Copy;
  }
  place_results();
  plan_segments();

  const std::size_t tail = head + ((lanes - head) & ~std::size_t{kit_->block_lanes - 1});
  // A loop from GM to GM needs no help: the host's prefetcher follows it.
  const bool is_straight = order.size() == 1 && !has_program_ && stored == 0 && outlet.copies() &&
                           last().in_gm != 0 && !last().loop->reads_dst;
  // One program hands nothing on from strip to strip.
  const std::size_t strip =
      has_program_ && segment_count_ == 1 && partial_ == 0 ? lanes : kStripLanes;
  if (head != 0) run_edge(0, head);
  if (is_straight) {
    run_step(order[0], in_memory(outlet.to), head, tail, outlet_.kind == Kind::Stream);
  } else {
    for (std::size_t first = head; first < tail; first += strip)
      run_strip(first, std::min(first + strip, tail));
  }
  if (tail != lanes) run_edge(tail, lanes);
}

}  // namespace hostcore
