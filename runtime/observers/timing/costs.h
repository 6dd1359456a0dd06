#pragma once

#include <cstdint>

#include "machine/plan.h"
#include "observers/timing/chip_timing.h"

// How long one instruction keeps its pipe, on a core that has the chip to itself.
namespace hostcore::timing {

// L2 and the paths to it move whole lines.
inline constexpr std::uint64_t kLineBytes = 512;

struct CopyCost {
  double start_ns = 0;     // whatever its size
  double stream_ns = 0;    // for the bytes themselves
  double off_line_ns = 0;  // because it starts inside a line
  double short_ns = 0;     // because its rows use only part of what is moved for them
  double ragged_ns = 0;    // because its rows are not whole, aligned blocks
  double line_bytes = 0;   // of all the lines that it touches
  std::uint64_t rows = 1;  // after joining those that adjoin in GM

  double total_ns() const { return start_ns + stream_ns + off_line_ns + short_ns + ragged_ns; }
};

// `offset` counts from the start of the tensor, which on the device starts a line.
CopyCost gm_copy_cost(const ChipTiming& chip, const AccessPlan& copy, std::uint64_t offset);

double local_copy_ns(const ChipTiming& chip, const AccessPlan& copy);

struct VectorCost {
  double cycles_per_repeat;  // without conflicts
  double passes = 1;         // the basic instructions that it stands for
};
VectorCost vector_cost(const AccessPlan& instruction);

// The cycles that UB's banks need for one repeat's operands.
double bank_cycles(const AccessPlan& instruction);

double mmad_cycles(const ChipTiming& chip, const AccessPlan& mmad);

}  // namespace hostcore::timing
