#pragma once

#include "ops/call.h"

// Each of these raises `overlap` where the device would give wrong values. Operands that meet only
// because one runs past its buffer pass: kernels round a short tensor up to a whole repeat, and use
// none of the lanes that this spoils.
namespace hostcore {

// The operands may not share bytes within a repeat without coinciding, and a repeat may not read
// what an earlier one wrote, except in an accumulator with a repeat stride of 0.
void check_overlap(Call& call, const Operand& dst, const Operand& src, const Schedule& schedule);

// For a destination with one bit for each lane. It may start where its source does, or before,
// since the bits then fall behind the lanes that are still to be read.
void check_overlap_of_bits(const Call& call, const Operand& bits, const Operand& src,
                           const Schedule& schedule);

// The two may share no byte, as high-level calls demand.
void check_disjoint(const Call& call, const Operand& a, const Operand& b);

}  // namespace hostcore
