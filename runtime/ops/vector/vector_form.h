#pragma once

#include <cstring>

#include "base/raise.h"
#include "ops/vector/overlap.h"

namespace hostcore {

// The count or repeat form of an instruction whose operands all have lanes of `bits`.
struct VectorForm {
  // `given` is null for the count form.
  VectorForm(const Core& core, const Repeats* given, std::uint32_t elements,
             std::uint32_t lane_bits)
      : repeats(given),
        count(elements),
        bits(lane_bits),
        schedule(given == nullptr ? Schedule::of_count(elements, lanes_per_repeat(bits))
                                  : Schedule::of_repeats(core.registers, given->mask, given->times,
                                                         lanes_per_repeat(bits))) {}

  Placed place(Local tensor, Strides Repeats::*strides) const {
    const Walk walk{repeats == nullptr ? Strides{} : repeats->*strides, bits};
    return {tensor, walk, walk.reach(schedule)};
  }

  // The leading repeats in which every lane is active.
  std::uint64_t full_repeats() const {
    const LaneMask all = first_lanes(schedule.lanes);
    return schedule.mask != all ? 0 : schedule.repeats - (schedule.last_mask != all ? 1 : 0);
  }

  void check_count(const char* api, Site site) const {
    if (repeats == nullptr && static_cast<std::int32_t>(count) < 0) {
      raise(FaultId::ParameterRange, site,
            message("{}'s count is {}", api, static_cast<std::int32_t>(count)));
    }
  }

  void leave_mask_in(Core& core) const {
    leave_mask(core.registers, repeats != nullptr ? &repeats->mask : nullptr, schedule.lanes);
  }

  // Calls visit(repeat, first lane, lanes) for each run of active lanes within a block.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
      for_each_run(schedule.mask_of(repeat), kBlockBits / bits,
                   [&](std::uint32_t first, std::uint32_t lanes) { visit(repeat, first, lanes); });
    }
  }

  const Repeats* repeats;
  std::uint32_t count;
  std::uint32_t bits;
  Schedule schedule;
};

inline bool is_contiguous(const Placed& operand) {
  return operand.walk.strides.block == 1 && operand.walk.strides.repeat == kBlocksPerRepeat;
}

inline Summary::Operand summary_of(const Placed& operand) {
  return {true, static_cast<std::uint32_t>(operand.address()), operand.walk.strides};
}

inline Extent extent_of(const Placed& operand, std::uint64_t repeat, std::uint32_t first,
                        std::uint32_t lanes) {
  const std::uint32_t bits = operand.walk.lane_bits;
  return Extent::of(operand.place, operand.walk.lane_offset(repeat, first), lanes * bits / 8, bits);
}

// Fills a repeat with a scalar of 16 or 32 bits.
inline void fill_repeat(std::uint8_t* repeat, std::uint64_t scalar, std::uint32_t bits) {
  const auto word = static_cast<std::uint32_t>(bits == 16 ? scalar * 0x10001 : scalar);
  for (std::uint32_t at = 0; at < kRepeatBytes; at += 4) std::memcpy(repeat + at, &word, 4);
}

// The 950 has more types than we do, and no complete list of them is published.
[[noreturn]] inline void refuse_type(const Core& core, const std::string& what, Site site) {
  if (core.chip().arch == Arch::Ascend950)
    raise(FaultId::NotImplemented, site, "hostcore has no " + what);
  raise(FaultId::Unsupported, site, message("{} has no {}", core.chip().name, what));
}

}  // namespace hostcore
