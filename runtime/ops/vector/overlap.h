#pragma once

#include "ops/vector/schedule.h"

namespace hostcore {

// A vector operand that has passed its bounds check.
struct Placed {
  Local place;
  Walk walk;
  std::uint64_t reach;

  std::uint64_t address() const { return place.buffer->address + place.offset; }
};

inline bool reaches_overlap(const Placed& a, const Placed& b) {
  return a.address() < b.address() + b.reach && b.address() < a.address() + a.reach;
}

// Raises `overlap` where the device would give wrong values: when the operands share bytes within
// a repeat without coinciding, or a repeat reads what an earlier one wrote. Operands that coincide
// throughout pass, and so does an accumulator with a repeat stride of 0. So do operands that meet
// only because one runs past its buffer: kernels round a short tensor up to a whole repeat, and use
// none of the lanes that this spoils.
void check_overlap(const Placed& dst, const Placed& src, const Schedule& schedule,
                   const OperandName& source);

// The same for a destination with one bit for each lane. It may start where its source does, or
// before, since the bits then fall behind the lanes that are still to be read.
void check_overlap_of_bits(const Placed& bits, const Placed& src, const Schedule& schedule,
                           const OperandName& source);

// Raises `overlap` if the two share any byte, as high-level calls demand.
void check_disjoint(Local a, std::uint64_t a_bytes, const OperandName& a_name, Local b,
                    std::uint64_t b_bytes, const char* b_role);

}  // namespace hostcore
