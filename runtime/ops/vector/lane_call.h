#pragma once

#include <cstring>

#include "ops/vector/overlap.h"

namespace hostcore {

// A call whose operands are walked lane by lane, in its count form or, with `repeats`, its repeat
// form. Declare the result before the sources.
class LaneCall : public Call {
 public:
  // `widest_bits` sets the lanes in a repeat, and is by default the type's.
  template <class Arguments>
  LaneCall(const OpInfo& info, DType type, const Arguments& in, std::uint32_t widest_bits = 0,
           const char* name = nullptr)
      : Call(info, type, in, name),
        active(is_ignored()
                   ? Schedule{}
                   : schedule(static_cast<std::int32_t>(in.count), in.repeats, true, widest_bits)),
        repeats_(in.repeats) {}

  using Call::lanes;

  bool is_empty() const { return active.repeats == 0; }

  Walk walk(Strides Repeats::*strides, std::uint32_t bits) const {
    return repeats_ == nullptr ? Walk::dense(bits, active.lanes) : Walk{repeats_->*strides, bits};
  }
  Operand& lanes(Use use, Local tensor, const Walk& walk, const char* role) {
    return operand(use, tensor, walk.reach(active), role,
                   {.strides = walk.strides, .lane_bits = walk.lane_bits});
  }
  Operand& result(Local tensor) {
    return lanes(Use::Write, tensor, walk(&Repeats::dst, bits_of(type())), "dst");
  }
  // Checks its overlap with `dst` too.
  Operand& source(const Operand& dst, Local tensor, Strides Repeats::*strides, const char* role) {
    Operand& added = lanes(Use::Read, tensor, walk(strides, bits_of(plan().source_type)), role);
    if (added.meets(dst)) check_overlap(*this, dst, added, active);
    return added;
  }

  // Calls visit(repeat, first lane, lanes) for each run of active lanes, cut at every `piece`.
  template <class Visit>
  void for_each_piece(std::uint32_t piece, Visit visit) const {
    for (std::uint64_t repeat = 0; repeat < active.repeats; ++repeat) {
      for_each_run(active.mask_of(repeat), piece,
                   [&](std::uint32_t first, std::uint32_t count) { visit(repeat, first, count); });
    }
  }
  // The same, within each block.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    for_each_piece(active.lanes / kBlocksPerRepeat, visit);
  }

  Schedule active;

 private:
  const Repeats* repeats_;
};

// The leading repeats in which every lane is active.
inline std::uint64_t full_repeats(const Schedule& schedule) {
  const LaneMask all = first_lanes(schedule.lanes);
  return schedule.mask != all ? 0 : schedule.repeats - (schedule.last_mask != all ? 1 : 0);
}

inline bool is_contiguous(const Operand& operand) {
  return operand.block_stride == 1 && operand.repeat_stride == kBlocksPerRepeat;
}

// Whether a loop over consecutive lanes would write what it has yet to read.
inline bool is_shifted(const Operand& dst, const Operand& source) {
  return dst.meets(source) && (dst.address != source.address || dst.lane_bits != source.lane_bits);
}

inline Extent extent_of(const Operand& operand, std::uint64_t repeat, std::uint32_t first,
                        std::uint64_t lanes) {
  const std::uint32_t bits = operand.lane_bits;
  return operand.part(walk_of(operand).lane_offset(repeat, first),
                      divide_up(first * bits % 8 + lanes * bits, 8), bits);
}

// Fills a repeat with a scalar of 16 or 32 bits.
inline void fill_repeat(std::uint8_t* repeat, std::uint64_t scalar, std::uint32_t bits) {
  const auto word = static_cast<std::uint32_t>(bits == 16 ? scalar * 0x10001 : scalar);
  for (std::uint32_t at = 0; at < kRepeatBytes; at += 4) std::memcpy(repeat + at, &word, 4);
}

}  // namespace hostcore
