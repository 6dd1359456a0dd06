#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "machine/fused_loop.h"
#include "simd/reduce_loops.h"

namespace hostcore {

using StepSet = std::uint64_t;  // a bit for each place in an array of steps
inline constexpr unsigned kMostLaneSteps = simd::kMostTerms;
inline constexpr std::uint8_t kNoStep = kMostLaneSteps;

constexpr StepSet step_bit(unsigned step) { return StepSet{1} << step; }

// An element-wise instruction on consecutive lanes. Its operands are src0, src1 and the old dst.
struct LaneStep : simd::TermData {
  const simd::LaneLoop* loop;
  std::uint32_t lanes;
  std::uint8_t in_gm;  // a bit for each source that is not in UB
  // For each operand, the earlier step that gives it in place of the memory, if any.
  std::array<std::uint8_t, 3> makers{kNoStep, kNoStep, kNoStep};
  std::uint32_t overwritten_bytes = 0;  // at the start of dst, by something later
};

// Where a result goes, besides being stored. A sum leaves one value for every eight lanes, padded
// with zeros to a whole block. An extreme leaves one float, which may be a zero of the wrong sign.
struct Outlet {
  std::uint8_t* to = nullptr;
  simd::Ending ending = simd::Ending::None;
};

// Runs element-wise steps together, and stores only the results that are asked for.
//
// Steps that fuse are compiled to one loop. Where there are others, each uses its own loop, and
// they all go strip by strip, passing results on in short buffers that stay in the host's cache.
// Lane i of a step may depend only on lane i of the steps before it, and then the bits are those of
// one instruction after another.
class Pass {
 public:
  using Steps = std::array<LaneStep, kMostLaneSteps>;

  struct Work {
    std::span<const std::uint8_t> order;  // it has every maker of its steps
    StepSet stored;
    StepSet unfused;
    StepSet partial;  // stored but for an overwritten start
    std::uint32_t lanes;
    Outlet outlet;  // for the last step
  };

  Pass(const Steps& steps, Lookahead& lookahead, FusedLoop& fused)
      : steps_(steps), lookahead_(lookahead), fused_(fused) {
    term_of_.fill(simd::Term::kInMemory);
  }

  void run(const Work& work);

 private:
  static constexpr std::size_t kStripLanes = 1024;
  // Buffers that are a whole number of pages apart would compete for the same lines of the cache.
  struct alignas(kCacheLineBytes) Buffer {
    std::uint8_t bytes[kStripLanes * sizeof(std::uint64_t) + 320];
  };
  // Where an operand's lanes are. A mask that is not all ones makes a short buffer serve any lane.
  struct Place {
    std::uint8_t* at(std::size_t lane, std::size_t bits) const {
      return reinterpret_cast<std::uint8_t*>(base + (lane & lane_mask) * bits / 8);
    }
    bool operator==(const Place&) const = default;

    std::uintptr_t base;
    std::size_t lane_mask;
  };
  // What a strip does in one call: a routine, or else one step's own loop.
  struct Segment {
    std::span<const std::uint8_t> steps;
    const simd::Routine* routine;
  };

  static Place in_memory(const void* start) {
    return {reinterpret_cast<std::uintptr_t>(start), SIZE_MAX};
  }
  Place read_by(const LaneStep& step, std::size_t operand) const;
  const LaneStep& last() const { return steps_[work_.order.back()]; }

  void add_term(std::uint32_t term, unsigned step, StepSet kept);
  bool run_as_one_loop(const Work& work);

  std::size_t lanes_before_a_cache_line() const;
  void place_results();
  void plan_segments();
  void add_fused_segment(std::span<const std::uint8_t> steps);

  void run_in_strips();
  void run_strip(std::size_t first, std::size_t end);
  void run_edge(std::size_t first, std::size_t end);
  void run_routine(const Segment& segment, std::size_t first, std::size_t end);
  void run_step(unsigned step, Place result, std::size_t first, std::size_t end, bool stream);
  void run_last_step(std::size_t first, std::size_t end);
  void store_partial_results(std::size_t first, std::size_t end);
  void feed_outlet(std::size_t first, std::size_t end);

  const Steps& steps_;
  Lookahead& lookahead_;
  FusedLoop& fused_;
  std::unique_ptr<Buffer[]> buffers_;
  // By step, its term in the formula that is being put together. kNoStep's is always in memory.
  std::array<std::uint8_t, kMostLaneSteps + 1> term_of_;
  // A routine's two vectors of running extremes. Then that of other lanes, and a place for a rival.
  alignas(kCacheLineBytes) std::array<float, 2 * simd::kMostVectorLanes + 2> extremes_;

  // These serve strips only.
  Work work_;
  bool has_routine_;
  std::size_t segment_count_;
  std::array<Place, kMostLaneSteps> results_;
  std::array<Segment, kMostLaneSteps> segments_;
};

}  // namespace hostcore
