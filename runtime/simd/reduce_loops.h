#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/detail/reduce.h"
#include "simd/lane_loop.h"
#include "simd/per_isa.h"

namespace hostcore::simd {

using detail::Fold;
using detail::FoldGroup;

// Elements whose bits, under `keep`, lie in [low, low + span].
struct BitRange {
  std::uint32_t keep;
  std::uint32_t low;
  std::uint32_t span;
};

inline constexpr std::size_t kMostRowRepeats = 32;

// The loops of the reductions, for half or for float; bfloat16 has the first three. Sums round at
// every node and overflow to inf; the caller redoes those that come out non-finite. In a maximum or
// minimum NaN wins, and -0 is below +0.
struct ReduceLoops {
  // As Ending::Sum, in float, and padded with zeros. It prefetches once for each block.
  void (*sum_eights)(std::uint8_t* sums, const std::uint8_t* src, std::size_t count,
                     Prefetching ahead);
  // The whole sum in float, with the repeats' sums added left to right. It prefetches likewise.
  float (*sum_in_sequence)(const std::uint8_t* src, std::size_t count, Prefetching ahead);
  // The bits of the largest or smallest of at least one element. It prefetches once for each
  // repeat.
  std::uint32_t (*extreme)(Fold fold, const std::uint8_t* src, std::size_t count,
                           Prefetching ahead);
  // Reduces each group of lanes in whole repeats that are `pitch` bytes apart. `out` has room for
  // the next multiple of 8 repeats. False if a sum is not finite.
  bool (*fold)(Fold fold, FoldGroup group, std::uint8_t* out, const std::uint8_t* src,
               std::size_t pitch, std::size_t repeats);
  // Adds at least one element, left to right.
  float (*running_sum)(const std::uint8_t* src, std::size_t count);
  // `count` when there is none.
  std::size_t (*find_first)(BitRange range, const std::uint8_t* src, std::size_t count);
  // For floats: the total of `count` sums of eight lanes, by the tree of adjacent pairs, or above
  // a repeat from left to right. It works in their place, and in 8 floats after it.
  float (*finish_sum)(std::uint8_t* eights, std::size_t count, bool in_sequence);
  // The same by the tree for several rows of whole repeats, eight rows at a time.
  void (*finish_rows)(float* totals, const std::uint8_t* eights, std::size_t pitch,
                      std::size_t rows, std::size_t repeats);
  // In the same place, it makes such sums into results, after adding up each eight if asked to.
  void (*finish_groups)(std::uint8_t* eights, std::size_t count, bool adds_eights);
};

}  // namespace hostcore::simd

namespace hostcore {
HOSTCORE_DECLARE_PER_ISA(const ReduceLoops& reduce_loops(DType type));
}  // namespace hostcore
