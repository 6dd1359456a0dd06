#include "ops/vector/schedule.h"

#include <cstring>

namespace hostcore {
namespace {

using detail::Mask;

LaneMask register_after(const Registers& registers, const Mask& mask, std::uint32_t lanes) {
  if (mask.form == Mask::Form::Register) return registers.mask;
  if (registers.counter_mode) return mask.low;
  if (mask.form == Mask::Form::Lanes) return first_lanes(mask.low);
  return lanes > 64 ? LaneMask{mask.high()} << 64 | mask.low : mask.low;
}

std::uint64_t reach_of_repeat(const Walk& walk, std::uint64_t repeat, LaneMask mask) {
  if (mask == 0) return 0;
  if (walk.strides.block == 0) {
    // Every block is the same one, so the furthest lane may be in any of them.
    LaneMask folded = 0;
    for (; mask != 0; mask >>= walk.lanes_per_block())
      folded |= mask & first_lanes(walk.lanes_per_block());
    mask = folded;
  }
  return walk.lane_offset(repeat, lane_span(mask) - 1) + divide_up(walk.lane_bits, 8);
}

}  // namespace

Schedule Schedule::of_count(std::uint64_t count, std::uint32_t lanes) {
  if (count == 0) return {lanes};
  return {lanes, divide_up(count, lanes), first_lanes(lanes), first_lanes((count - 1) % lanes + 1)};
}

Schedule Schedule::of_repeats(const Registers& registers, std::int64_t times, std::uint32_t lanes,
                              bool wraps) {
  const LaneMask value = registers.mask;
  if (registers.counter_mode) return of_count(static_cast<std::uint32_t>(value), lanes);
  const LaneMask active = value & first_lanes(lanes);
  const std::int64_t repeats = wraps ? times & 0xFF : std::max<std::int64_t>(times, 0);
  return {lanes, active == 0 ? 0 : static_cast<std::uint64_t>(repeats), active, active};
}

void leave_mask(Registers& registers, const Mask* mask, std::uint32_t lanes) {
  if (mask != nullptr) {
    registers.mask = register_after(registers, *mask, lanes);
  } else {
    registers.leave_count_mask();
  }
}

std::uint64_t Walk::reach(const Schedule& schedule) const {
  if (schedule.repeats == 0) return 0;
  if (strides.block == 1 &&
      (schedule.mask == schedule.last_mask || strides.repeat >= kBlocksPerRepeat)) {
    // The last repeat reaches furthest, and its lanes are consecutive.
    return block_offset(schedule.repeats - 1, 0) +
           divide_up(lane_span(schedule.last_mask) * lane_bits, 8);
  }
  const std::uint64_t last = reach_of_repeat(*this, schedule.repeats - 1, schedule.last_mask);
  if (schedule.repeats == 1 || schedule.mask == schedule.last_mask) return last;
  return std::max(last, reach_of_repeat(*this, schedule.repeats - 2, schedule.mask));
}

void gather_repeat(std::uint8_t* dense, const Operand& operand, std::uint64_t repeat,
                   std::uint32_t lanes) {
  const Walk walk = walk_of(operand);
  const std::uint8_t* const from = operand.data;
  const std::uint64_t limit = operand.bytes;
  const std::uint32_t blocks = (lanes * walk.lane_bits + kBlockBits - 1) / kBlockBits;
  for (std::uint32_t block = 0; block < blocks; ++block, dense += kBlockBytes) {
    const std::uint64_t offset = walk.block_offset(repeat, block);
    if (offset + kBlockBytes <= limit) [[likely]] {
      std::memcpy(dense, from + offset, kBlockBytes);
    } else if (offset < limit) {
      std::memcpy(dense, from + offset, limit - offset);
    }
  }
}

void scatter_repeat(const Operand& operand, const std::uint8_t* dense, std::uint64_t repeat,
                    LaneMask mask) {
  const Walk walk = walk_of(operand);
  std::uint8_t* const start = operand.data;
  const std::uint32_t lanes = walk.lanes_per_block();
  const auto whole = static_cast<std::uint64_t>(first_lanes(lanes));
  for (std::uint32_t block = 0; mask != 0; ++block, mask >>= lanes, dense += kBlockBytes) {
    std::uint8_t* to = start + walk.block_offset(repeat, block);
    std::uint64_t active = static_cast<std::uint64_t>(mask) & whole;
    if (active == whole) {
      std::memcpy(to, dense, kBlockBytes);
      continue;
    }
    for (; active != 0; active &= active - 1) {
      const std::uint32_t bit = __builtin_ctzll(active) * walk.lane_bits;
      const std::uint32_t byte = bit / 8;
      if (walk.lane_bits == 32) {
        std::memcpy(to + byte, dense + byte, 4);
      } else if (walk.lane_bits == 16) {
        std::memcpy(to + byte, dense + byte, 2);
      } else if (walk.lane_bits == 4) {
        const unsigned nibble = 0xFU << bit % 8;
        to[byte] = static_cast<std::uint8_t>((to[byte] & ~nibble) | (dense[byte] & nibble));
      } else {
        std::memcpy(to + byte, dense + byte, walk.lane_bits / 8);
      }
    }
  }
}

}  // namespace hostcore
