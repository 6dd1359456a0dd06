#pragma once

#include <algorithm>
#include <cstdint>

#include "hostcore/blocks.h"
#include "hostcore/detail/vector_shape.h"
#include "machine/core.h"

// Which lanes a vector instruction works on, and where they are: shared by all vector units.
namespace hostcore {

using detail::Repeats;
using detail::Strides;

inline constexpr std::uint32_t kBlockBits = kBlockBytes * 8;
inline constexpr std::uint32_t kRepeatBits = kRepeatBytes * 8;
inline constexpr std::uint32_t kMaskLanes = 128;

// The widest operand fills a repeat. The 950's repeats of narrower lanes than 16 bits have more
// than the mask, and are scheduled in parts of that many.
constexpr std::uint32_t lanes_per_repeat(std::uint32_t widest_bits) {
  return std::min(kMaskLanes, kRepeatBits / widest_bits);
}

constexpr LaneMask first_lanes(std::uint64_t count) {
  return count >= 128 ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
}

// The number of inactive lanes before the first active one; the mask is not empty.
inline std::uint32_t lowest_lane(LaneMask mask) {
  const auto low = static_cast<std::uint64_t>(mask);
  return low != 0 ? __builtin_ctzll(low)
                  : 64 + __builtin_ctzll(static_cast<std::uint64_t>(mask >> 64));
}

// One past the last active lane.
inline std::uint32_t lane_span(LaneMask mask) {
  const auto high = static_cast<std::uint64_t>(mask >> 64);
  if (high != 0) return 128 - __builtin_clzll(high);
  return mask == 0 ? 0 : 64 - __builtin_clzll(static_cast<std::uint64_t>(mask));
}

inline bool is_prefix(LaneMask mask) { return (mask & (mask + 1)) == 0; }

// An instruction's repeats and the lanes active in each.
struct Schedule {
  std::uint32_t lanes = 0;    // in a repeat
  std::uint64_t repeats = 0;  // 0 when no lane is active
  LaneMask mask = 0;
  LaneMask last_mask = 0;  // differs when a count ends inside the last repeat

  static Schedule of_count(std::uint64_t count, std::uint32_t lanes);
  // Follows the mask mode and register, after leave_mask. As on the device, an overlong mask is cut
  // to the repeat; the repeat count wraps at 8 bits unless `wraps` is false.
  static Schedule of_repeats(const Registers& registers, std::int64_t times, std::uint32_t lanes,
                             bool wraps = true);

  LaneMask mask_of(std::uint64_t repeat) const { return repeat + 1 == repeats ? last_mask : mask; }
};

// Leaves the mask register as the instruction does. A count form passes null.
void leave_mask(Registers& registers, const detail::Mask* mask, std::uint32_t lanes);

// One operand's addressing. An operand narrower than the widest uses only its first blocks.
struct Walk {
  Strides strides;
  std::uint32_t lane_bits;

  static Walk dense(std::uint32_t lane_bits, std::uint32_t lanes) {
    return {{1, lanes * lane_bits / kBlockBits}, lane_bits};
  }

  std::uint32_t lanes_per_block() const { return kBlockBits / lane_bits; }
  std::uint64_t block_offset(std::uint64_t repeat, std::uint32_t block) const {
    return (repeat * strides.repeat + std::uint64_t{block} * strides.block) * kBlockBytes;
  }
  std::uint64_t lane_offset(std::uint64_t repeat, std::uint32_t lane) const {
    const std::uint32_t bit = lane * lane_bits;
    return block_offset(repeat, bit / kBlockBits) + bit % kBlockBits / 8;
  }
  // Bytes from the operand's start to the end of its furthest active lane.
  std::uint64_t reach(const Schedule& schedule) const;
};

inline Walk walk_of(const Operand& operand) {
  return {{operand.block_stride, operand.repeat_stride}, operand.lane_bits};
}

// Calls visit(first, count) for each run of active lanes, split at every multiple of `piece`.
template <class Visit>
void for_each_run(LaneMask mask, std::uint32_t piece, Visit visit) {
  while (mask != 0) {
    const std::uint32_t first = lowest_lane(mask);
    const LaneMask inactive = ~(mask >> first);
    const std::uint32_t count =
        std::min(inactive == 0 ? 128 : lowest_lane(inactive), piece - first % piece);
    visit(first, count);
    mask &= ~first_lanes(first + count);
  }
}

// Copies one repeat's first `lanes` lanes to consecutive bytes, in whole blocks as far as the
// operand reaches.
void gather_repeat(std::uint8_t* dense, const Operand& operand, std::uint64_t repeat,
                   std::uint32_t lanes);
// Copies the active lanes of consecutive bytes to one repeat of the operand.
void scatter_repeat(const Operand& operand, const std::uint8_t* dense, std::uint64_t repeat,
                    LaneMask mask);

}  // namespace hostcore
