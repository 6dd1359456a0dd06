#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "machine/fused_loop.h"
#include "machine/move.h"

namespace hostcore {

// Executes passes. One whose terms all fuse is one compiled loop. In any other, each term that does
// not uses its own loop, and they all go strip by strip, handing results on in short buffers that
// stay in the host's cache.
class PassRunner {
 public:
  PassRunner(Lookahead& lookahead, FusedLoop& fused) : lookahead_(lookahead), fused_(fused) {}

  // A sum leaves one value for every eight lanes at the outlet, padded with zeros to a whole block.
  // An extreme leaves one float, which may be a zero of the wrong sign.
  void run(const Pass& pass, const std::uint64_t* words, std::uint8_t* outlet);

 private:
  static constexpr std::size_t kStripLanes = 1024;
  // Buffers that are a whole number of pages apart would compete for the same lines of the cache.
  struct alignas(kCacheLineBytes) Buffer {
    std::uint8_t bytes[kStripLanes * sizeof(std::uint64_t) + 320];
  };
  // The terms that a strip runs in one call: a routine's, or else one with its own loop.
  struct Segment {
    std::uint32_t first;
    std::uint32_t end;
    const simd::Routine* routine;
  };
  // Lanes of one row, no more than a buffer holds unless none is used.
  struct Strip {
    std::size_t lanes() const { return end - first; }

    std::size_t row;
    std::size_t first;
    std::size_t end;
  };

  // Returns how many lanes of each row it has done.
  std::uint32_t run_as_one_loop(const Pass& pass, std::uint8_t* outlet);
  void run_in_strips(std::size_t first);
  std::size_t lanes_before_a_cache_line() const;
  void plan_segments();
  void add_fused_segment(std::uint32_t first, std::uint32_t end);

  std::uint8_t* result_at(std::size_t term, Strip strip) const;
  const std::uint8_t* operand_at(std::size_t term, std::size_t operand, Strip strip);
  std::uint8_t* outlet_at(Strip strip) const;

  void run_blocks(Strip strip);
  void run_own_loops(Strip strip);
  void run_routine(const Segment& segment, Strip strip);
  void run_own_loop(std::size_t term, Strip strip, std::uint8_t* dst, bool stream = false);
  void run_last_term(Strip strip);
  void feed_outlet(Strip strip);

  Lookahead& lookahead_;
  FusedLoop& fused_;
  // A routine's vector of running extremes. Then that of other lanes, and a place for a rival.
  alignas(kCacheLineBytes) std::array<float, simd::kMostVectorLanes + 2> extremes_;

  std::array<simd::TermData, simd::kMostTerms> data_{};

  // These serve strips only.
  const Pass* pass_ = nullptr;
  std::uint8_t* outlet_ = nullptr;
  simd::Ending ending_ = simd::Ending::None;
  bool has_routine_ = false;
  std::vector<Segment> segments_;
  std::unique_ptr<Buffer[]> buffers_;  // for each term, and then for two sources of one block
};

}  // namespace hostcore
