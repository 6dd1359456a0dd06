#pragma once

#include <cstring>

#include "ops/vector/schedule.h"
#include "simd/reduce_loops.h"

namespace hostcore {

using detail::Fold;
using detail::FoldGroup;

// The arithmetic of the reductions, on half or float elements that have passed their bounds check.
// Values travel as their bits. docs/reductions.md gives the order of summation.
class Reducer {
 public:
  static constexpr std::uint32_t kBatchRepeats = 32;

  // Whole repeats, `pitch` bytes apart, whose inactive lanes hold a value that changes no result.
  struct Batch {
    std::uint64_t first;
    std::uint32_t repeats;
    const std::uint8_t* lanes;
    std::size_t pitch;
  };

  Reducer(Core& core, DType type, Fold fold)
      : loops_(HOSTCORE_FOR_ISA(core.isa(), reduce_loops)(type)),
        memory_(core.memory),
        fold_(fold),
        is_half_(type == DType::Float16),
        saturates_(core.saturates()) {}

  std::uint32_t element_bytes() const { return is_half_ ? 2 : 4; }
  std::uint32_t lanes() const { return is_half_ ? 128 : 64; }
  std::uint32_t load(const std::uint8_t* from) const {
    std::uint32_t bits = 0;
    is_half_ ? std::memcpy(&bits, from, 2) : std::memcpy(&bits, from, 4);
    return bits;
  }
  void store(std::uint8_t* to, std::uint32_t bits) const {
    is_half_ ? std::memcpy(to, &bits, 2) : std::memcpy(to, &bits, 4);
  }
  float value_of(std::uint32_t bits) const {
    return is_half_ ? static_cast<float>(Half::from_bits(static_cast<std::uint16_t>(bits)))
                    : __builtin_bit_cast(float, bits);
  }
  std::uint32_t bits_of(float value) const;

  template <class Visit>
  void for_each_batch(const std::uint8_t* src, const Walk& walk, const Schedule& schedule,
                      Visit visit) const {
    alignas(64) std::uint8_t staged[kBatchRepeats * kRepeatBytes];
    for (std::uint64_t first = 0; first < schedule.repeats;) {
      const Batch batch = batch_at(first, src, walk, schedule, staged);
      visit(batch);
      first += batch.repeats;
    }
  }

  // Writes each group's result. `out` has room for the next multiple of 8 repeats.
  void fold(FoldGroup group, const Batch& batch, std::uint8_t* out) const;

  // One result from all of a schedule's lanes, of which there is at least one. The repeats' sums
  // are added left to right if `in_sequence`, and else by the same tree as their lanes.
  std::uint32_t total(const std::uint8_t* src, const Walk& walk, const Schedule& schedule,
                      bool in_sequence = false) const;
  // The same for consecutive elements.
  std::uint32_t total(const std::uint8_t* src, std::uint64_t count, bool in_sequence = false) const;
  // The same for a float Reducer and elements that widen to float. A sum must not have to saturate.
  std::uint32_t total_as_floats(DType type, const std::uint8_t* src, std::uint64_t count,
                                bool in_sequence = false) const;
  // The same for a tensor, whose elements the chain may still owe, and need then never store.
  std::uint32_t total(Local src, std::uint64_t count, bool in_sequence) const;
  // The same from the sums that Ending::Sum leaves for `count` floats, in room of so many bytes.
  static std::uint64_t eights_bytes(std::uint64_t count) {
    return (count / simd::kLongestBlock + 2) * kCacheLineBytes;
  }
  std::uint32_t total_of_eights(std::uint8_t* eights, std::uint64_t count, bool in_sequence) const;

  // The same by the tree, for rows of such sums that are `pitch` bytes apart. `totals` has room for
  // the next multiple of 8 rows.
  void totals_of_eights(std::uint8_t* eights, std::uint64_t pitch, std::uint32_t rows,
                        std::uint64_t count, float* totals) const;

  // The sum of each block or repeat of consecutive floats, where folds_in_registers. They last
  // until the next reduction.
  const std::uint8_t* sums_of_groups(FoldGroup group, Local src, std::uint64_t count) const;

  // The first of the elements that equals `extreme`, or is NaN if that is; `count` if none.
  std::uint64_t find(std::uint32_t extreme, const std::uint8_t* src, std::uint64_t count) const;
  // The same among a repeat's active lanes; lanes() if none.
  std::uint32_t find_lane(std::uint32_t extreme, const std::uint8_t* repeat, LaneMask mask) const;

 private:
  Batch batch_at(std::uint64_t first, const std::uint8_t* src, const Walk& walk,
                 const Schedule& schedule, std::uint8_t* staged) const;
  // Whether a Pass can do the first levels.
  bool folds_in_registers() const { return !is_half_ && !saturates_; }
  std::uint32_t extreme(const simd::ReduceLoops& loops, const std::uint8_t* src,
                        std::uint64_t count, std::uint64_t bytes) const;
  const simd::ReduceLoops& loops_for(DType type) const;
  simd::Prefetching prefetching(const std::uint8_t* src, std::uint64_t count) const;
  std::uint32_t identity() const;
  float add_with_care(float a, float b) const;
  std::uint32_t add_in_sequence(const std::uint8_t* sums, std::uint64_t count) const;

  const simd::ReduceLoops& loops_;
  LocalMemory& memory_;
  Fold fold_;
  bool is_half_;
  bool saturates_;
};

}  // namespace hostcore
