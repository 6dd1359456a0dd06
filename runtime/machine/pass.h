#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "hostcore/isa.h"
#include "machine/lookahead.h"
#include "simd/stage.h"

namespace hostcore {

using StepSet = std::uint64_t;  // a bit for each place in an array of steps
inline constexpr unsigned kMostLaneSteps = 64;
inline constexpr std::uint8_t kNoStep = kMostLaneSteps;

constexpr StepSet step_bit(unsigned step) { return StepSet{1} << step; }

// An element-wise instruction on consecutive lanes. Its operands are src0, src1 and the old dst.
struct LaneStep {
  const simd::LaneLoop* loop;
  std::uint8_t* dst;
  std::array<const std::uint8_t*, 3> reads;  // null if unused
  std::uint64_t scalar;
  std::uint32_t lanes;
  std::uint8_t in_gm;  // a bit for each source that is not in UB
  // For each operand, the earlier step that gives it in place of the memory, if any.
  std::array<std::uint8_t, 3> makers{kNoStep, kNoStep, kNoStep};
  std::uint32_t overwritten_bytes = 0;  // at the start of dst, by something later
};

// What becomes of a result, besides being stored.
struct Outlet {
  enum class Kind : std::uint8_t { Sum, Max, Min, Copy, Stream, None };

  bool folds() const { return kind < Kind::Copy; }
  bool copies() const { return kind == Kind::Copy || kind == Kind::Stream; }

  // A fold's values, one for every eight lanes, are padded to a whole block with its identity.
  std::uint8_t* to = nullptr;
  Kind kind = Kind::None;
  bool is_far = false;  // a copy's lines are probably not in the core's own caches
};

// Runs element-wise steps together, strip by strip, and stores only the results that are asked for.
//
// A run of float steps is one program of simd/stage.h, so its values stay in registers. Other steps
// use their own loops, and pass their results on in short buffers that stay in the host's cache.
// Lane i of a step may depend only on lane i of the steps before it, and then the bits are those
// of one instruction after another.
class Pass {
 public:
  using Steps = std::array<LaneStep, kMostLaneSteps>;
  static constexpr std::size_t kClosingStages = Lookahead::kMostStreams;

  Pass(const Steps& steps, Lookahead& lookahead) : steps_(steps), lookahead_(lookahead) {}

  void reset(Isa isa) { kit_ = &HOSTCORE_FOR_ISA(isa, stage_kit)(); }
  const simd::StageKit& kit() const { return *kit_; }
  std::uint32_t block_lanes() const { return kit_->block_lanes; }

  // `order` has every maker of its steps. The outlet takes the result of the last.
  void run(std::span<const std::uint8_t> order, StepSet stored, std::uint32_t lanes, Outlet outlet);
  // The same with no steps, for floats that are in memory.
  void fold(const std::uint8_t* floats, std::uint32_t lanes, Outlet outlet);
  // Ends a program at `next` with up to kClosingStages. They fetch the next tiles, a few lines for
  // each block, over this many steps' worth of work.
  simd::Stage* close_program(simd::Stage* next, std::uint32_t lanes, std::size_t steps);

 private:
  using Place = simd::Place;

  static constexpr std::size_t kStripLanes = 1024;
  // Buffers that are a whole number of pages apart would compete for the same lines of the cache.
  struct alignas(kCacheLineBytes) Buffer {
    std::uint8_t bytes[kStripLanes * sizeof(std::uint64_t) + 320];
  };
  // What a strip does in one call: a program, or else one step's own loop.
  struct Segment {
    const simd::Stage* program;
    unsigned step;
  };

  Place read_by(const LaneStep& step, std::size_t operand) const;
  const LaneStep& last() const { return steps_[order_.back()]; }

  std::size_t lanes_before_a_cache_line() const;
  void place_results();
  void plan_segments();
  simd::Stage* add_stages(simd::Stage* next, unsigned step, unsigned held);
  simd::Stage* end_program(const simd::Stage* first, simd::Stage* next);

  void fold_blocks(const simd::FoldLoop* loops, const std::uint8_t* src, std::uint32_t lanes,
                   Outlet outlet);
  void run_step(unsigned step, Place result, std::size_t first, std::size_t end, bool stream);
  void run_strip(std::size_t first, std::size_t end);
  void run_edge(std::size_t first, std::size_t end);
  void fold_edge(const std::uint8_t* values, std::size_t first, std::size_t end, Outlet outlet);
  void store_partial_results(std::size_t first, std::size_t end);
  void copy_to_outlet(std::size_t first, std::size_t end);

  const Steps& steps_;
  Lookahead& lookahead_;
  const simd::StageKit* kit_ = nullptr;
  std::unique_ptr<Buffer[]> buffers_;

  std::span<const std::uint8_t> order_;
  StepSet stored_;
  StepSet partial_;  // stored but for an overwritten start, by way of a buffer
  StepSet spilled_;  // a later step reads them from memory
  std::uint32_t lanes_;
  Outlet outlet_;
  std::size_t segment_count_;
  bool has_program_;
  // By place in the order: a bit for each operand that the step before leaves in registers.
  std::array<std::uint8_t, kMostLaneSteps + 1> held_;
  std::array<Place, kMostLaneSteps> results_;
  std::array<Segment, kMostLaneSteps + 1> segments_;
  std::array<simd::Stage, 4 * kMostLaneSteps + 8> stages_;
};

}  // namespace hostcore
