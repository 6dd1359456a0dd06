#include "machine/pass.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "simd/move_loops.h"

namespace hostcore {
namespace {

using simd::Ending;

constexpr std::size_t kOtherLanes = 2 * simd::kMostVectorLanes;

bool is_extreme(Ending ending) { return ending == Ending::Max || ending == Ending::Min; }

const simd::ReduceLoops& float_folds(Isa isa) {
  return HOSTCORE_FOR_ISA(isa, reduce_loops)(DType::Float32);
}

float extreme_of(Isa isa, Ending ending, const void* values, std::size_t count) {
  return std::bit_cast<float>(float_folds(isa).extreme(
      ending == Ending::Max ? simd::Fold::Max : simd::Fold::Min,
      static_cast<const std::uint8_t*>(values), count, simd::Prefetching::idle(values)));
}

std::uint64_t work_of(const Pass::Work& work) {
  return std::uint64_t{work.lanes} * sizeof(float) * work.order.size();
}

}  // namespace

inline void Pass::add_term(std::uint32_t term, unsigned index, StepSet kept) {
  const LaneStep& step = steps_[index];
  // Written as one word, since it is read back as one at once.
  const simd::Term added{
      step.loop->key,
      {term_of_[step.makers[0]], term_of_[step.makers[1]], term_of_[step.makers[2]]},
      (kept >> index & 1) != 0};
  const auto word = std::bit_cast<std::uint64_t>(added);
  std::memcpy(static_cast<void*>(&fused_.formula.terms[term]), &word, sizeof(word));
  term_of_[index] = static_cast<std::uint8_t>(term);
}

inline bool Pass::run_as_one_loop(const Work& work) {
  const Ending ending = work.outlet.ending;
  const std::uint32_t block_lanes = fused_.block_lanes();
  const auto to = reinterpret_cast<std::uintptr_t>(work.outlet.to);
  if ((work.unfused | work.partial | (work.lanes & (block_lanes - 1))) != 0 ||
      (ending == Ending::Stream && to % kCacheLineBytes != 0) || fused_.isa() == Isa::Sse2) {
    return false;
  }
  std::uint32_t count = 0;
  for (const unsigned step : work.order) {
    add_term(count, step, work.stored);
    fused_.frame.terms[count++] = steps_[step];
  }
  const std::uint32_t blocks = work.lanes >> std::countr_zero(block_lanes);
  const simd::Routine& routine = fused_.find(count, ending, blocks, work_of(work));
  if (routine.code == nullptr) return false;
  fused_.frame.outlet =
      is_extreme(ending) ? reinterpret_cast<std::uint8_t*>(extremes_.data()) : work.outlet.to;
  routine.run(fused_.frame, blocks);
  return true;
}

inline Pass::Place Pass::read_by(const LaneStep& step, std::size_t operand) const {
  const unsigned maker = step.makers[operand];
  return maker != kNoStep ? results_[maker] : in_memory(step.reads[operand]);
}

// Streaming stores have to fill whole cache lines. SIZE_MAX if no lane of a block begins one.
std::size_t Pass::lanes_before_a_cache_line() const {
  const std::size_t bits = -reinterpret_cast<std::uintptr_t>(work_.outlet.to) % kCacheLineBytes * 8;
  if (bits == 0) return 0;
  const bool packs = std::ranges::any_of(
      work_.order, [&](unsigned step) { return steps_[step].loop->src_bits < 8; });
  const std::size_t lane_bits = last().loop->dst_bits;
  return packs || bits % lane_bits != 0 || bits / lane_bits >= fused_.block_lanes()
             ? SIZE_MAX
             : bits / lane_bits;
}

inline void Pass::place_results() {
  // Not value-initialised, so that only the pages in use are ever touched.
  if (buffers_ == nullptr) buffers_.reset(new Buffer[kMostLaneSteps]);
  // The mask also drops the lanes before the first cache line, so each strip starts its buffer.
  const std::size_t buffer_mask = kStripLanes - fused_.block_lanes();
  const Buffer* buffer = buffers_.get();
  for (const unsigned step : work_.order) {
    const bool is_whole = (work_.stored & ~work_.partial & step_bit(step)) != 0;
    results_[step] = is_whole ? in_memory(steps_[step].dst)
                              : Place{reinterpret_cast<std::uintptr_t>(buffer++), buffer_mask};
    term_of_[step] = simd::Term::kInMemory;
  }
}

void Pass::add_fused_segment(std::span<const std::uint8_t> steps) {
  const std::span<const std::uint8_t> later(steps.end(), work_.order.end());
  StepSet kept = work_.stored;
  for (const unsigned step : later) {
    for (const unsigned maker : steps_[step].makers) kept |= maker != kNoStep ? step_bit(maker) : 0;
  }
  std::uint32_t count = 0;
  for (const unsigned step : steps) add_term(count++, step, kept);
  for (const unsigned step : steps) term_of_[step] = simd::Term::kInMemory;
  // The first routine prefetches for them all.
  const simd::Routine& routine = fused_.find(
      count, later.empty() ? work_.outlet.ending : Ending::None,
      std::max(work_.lanes / fused_.block_lanes(), 1U), has_routine_ ? 0 : work_of(work_));
  if (routine.code != nullptr) {
    has_routine_ = true;
    segments_[segment_count_++] = {steps, &routine};
    return;
  }
  for (const std::uint8_t& step : steps) segments_[segment_count_++] = {{&step, 1}, nullptr};
}

inline void Pass::plan_segments() {
  segment_count_ = 0;
  has_routine_ = false;
  const auto is_unfused = [&](unsigned step) {
    return (work_.unfused & step_bit(step)) != 0 || fused_.isa() == Isa::Sse2;
  };
  for (auto next = work_.order.begin(); next != work_.order.end();) {
    const auto end = std::find_if(next, work_.order.end(), is_unfused);
    if (end == next) {
      segments_[segment_count_++] = {{next++, 1}, nullptr};
    } else {
      add_fused_segment({std::exchange(next, end), end});
    }
  }
}

void Pass::run_routine(const Segment& segment, std::size_t first, std::size_t end) {
  simd::TermData* data = fused_.frame.terms.data();
  for (const unsigned index : segment.steps) {
    const LaneStep& step = steps_[index];
    const std::size_t src_bits = step.loop->src_bits;
    const std::size_t dst_bits = step.loop->dst_bits;
    *data++ = {results_[index].at(first, dst_bits),
               {read_by(step, 0).at(first, src_bits), read_by(step, 1).at(first, src_bits),
                read_by(step, 2).at(first, dst_bits)},
               step.scalar};
  }
  const auto [to, ending] = work_.outlet;
  fused_.frame.outlet =
      is_extreme(ending)
          ? reinterpret_cast<std::uint8_t*>(extremes_.data())
          : in_memory(to).at(first, ending == Ending::Sum ? sizeof(float) : last().loop->dst_bits);
  segment.routine->run(fused_.frame, (end - first) >> std::countr_zero(fused_.block_lanes()));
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
  for (StepSet left = work_.partial; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const LaneStep& step = steps_[index];
    const std::size_t bits = step.loop->dst_bits;
    const std::size_t start = first * bits / 8;
    const std::size_t stop = end * bits / 8;
    const std::size_t from = std::clamp<std::size_t>(step.overwritten_bytes, start, stop);
    std::memcpy(step.dst + from, results_[index].at(first, bits) + (from - start), stop - from);
  }
}

// With the last step's result, which its own loop has left in its place.
void Pass::feed_outlet(std::size_t first, std::size_t end) {
  const auto [start, ending] = work_.outlet;
  const Isa isa = fused_.isa();
  const std::size_t bits = last().loop->dst_bits;
  const std::uint8_t* from = results_[work_.order.back()].at(first, bits);
  if (ending == Ending::Sum) {
    float_folds(isa).sum_eights(start + first / 8 * sizeof(float), from, end - first,
                                simd::Prefetching::idle(from));
  } else if (is_extreme(ending)) {
    extremes_[kOtherLanes + 1] = extreme_of(isa, ending, from, end - first);
    extremes_[kOtherLanes] = extreme_of(isa, ending, &extremes_[kOtherLanes], 2);
  } else if (ending == Ending::Stream) {
    HOSTCORE_FOR_ISA(isa, stream_copy)(start + first * bits / 8, from, (end - first) * bits / 8);
  } else if (ending != Ending::None) {
    std::memcpy(start + first * bits / 8, from, (end - first) * bits / 8);
  }
}

// By its own loop, on whole blocks.
void Pass::run_last_step(std::size_t first, std::size_t end) {
  const auto [to, ending] = work_.outlet;
  const unsigned step = work_.order.back();
  if (ending == Ending::FarCopy && end - first <= kStripLanes) {
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(to) + simd::kStoreLead;
    const std::size_t bits = last().loop->dst_bits;
    prefetch_lines(ahead + first * bits / 8, ahead + end * bits / 8);
  }
  if (copies(ending) && work_.stored == 0 && !last().loop->reads_dst)
    return run_step(step, in_memory(to), first, end, ending == Ending::Stream);
  run_step(step, results_[step], first, end, false);
  feed_outlet(first, end);
}

// Whole blocks.
void Pass::run_strip(std::size_t first, std::size_t end) {
  for (const Segment& segment : std::span(segments_.data(), segment_count_)) {
    const unsigned step = segment.steps.front();
    if (segment.routine != nullptr) {
      run_routine(segment, first, end);
    } else if (step != work_.order.back()) {
      run_step(step, results_[step], first, end, false);
    } else {
      run_last_step(first, end);
    }
  }
  store_partial_results(first, end);
}

// Less than a block, which only the steps' own loops can take.
void Pass::run_edge(std::size_t first, std::size_t end) {
  for (const unsigned step : work_.order) run_step(step, results_[step], first, end, false);
  store_partial_results(first, end);
  feed_outlet(first, end);
}

void Pass::run_in_strips() {
  const std::size_t lanes = work_.lanes;
  Ending& ending = work_.outlet.ending;
  std::size_t head = ending == Ending::Stream ? lanes_before_a_cache_line() : 0;
  if (head > lanes) {
    head = 0;
    ending = Ending::FarCopy;
  }
  place_results();
  plan_segments();

  const std::size_t tail = head + ((lanes - head) & ~std::size_t{fused_.block_lanes() - 1});
  // A loop from GM to GM needs no help: the host's prefetcher follows it.
  const bool is_straight = work_.order.size() == 1 && work_.stored == 0 && copies(ending) &&
                           last().in_gm != 0 && !last().loop->reads_dst;
  // One routine hands nothing on from strip to strip.
  const bool is_one_call =
      is_straight || (has_routine_ && segment_count_ == 1 && work_.partial == 0);
  const std::size_t strip = is_one_call ? lanes : kStripLanes;
  if (head != 0) run_edge(0, head);
  for (std::size_t first = head; first < tail; first += strip) {
    const std::size_t end = std::min(first + strip, tail);
    if (!has_routine_ && !is_straight)
      lookahead_.prefetch((end - first) * sizeof(float) * work_.order.size());
    run_strip(first, end);
  }
  if (tail != lanes) run_edge(tail, lanes);
}

void Pass::run(const Work& work) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Ending ending = work.outlet.ending;
  if (is_extreme(ending)) extremes_.fill(ending == Ending::Max ? -kInfinity : kInfinity);
  if (!run_as_one_loop(work)) {
    work_ = work;
    run_in_strips();
  }
  if (!is_extreme(ending)) return;
  const float extreme = extreme_of(fused_.isa(), ending, extremes_.data(), kOtherLanes + 1);
  std::memcpy(work.outlet.to, &extreme, sizeof(extreme));
}

}  // namespace hostcore
