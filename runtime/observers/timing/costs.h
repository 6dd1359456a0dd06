#pragma once

#include <cstdint>

#include "machine/plan.h"
#include "observers/timing/chip_timing.h"
#include "observers/timing/step.h"

// How long one instruction takes, before the cores compete for GM and L2.
namespace hostcore::timing {

// L2 and the paths to it move whole lines.
inline constexpr std::uint64_t kLineBytes = 512;

struct CopyCost {
  Duration busy;  // see TimedStep
  Duration latency;
  // Parts of busy.ns.
  double idle_ns = 0;      // because the next copy cannot start any sooner
  double off_line_ns = 0;  // because it starts inside a line
  double short_ns = 0;     // because its rows use only part of a line
  double ragged_ns = 0;    // because its rows are not whole blocks
  double line_bytes = 0;   // of all the lines that it touches
  std::uint64_t rows = 1;  // after joining those that adjoin in GM
};

// `offset` counts from the start of the tensor, which on the device starts a line. `crowd` is
// CoreSetting's.
CopyCost gm_copy_cost(const ChipTiming& chip, const AccessPlan& copy, std::uint64_t offset,
                      double crowd);

double local_copy_cycles(const ChipTiming& chip, const AccessPlan& copy);

struct VectorCost {
  double issue_cycles = 0;    // of the scalar unit
  double start_cycles = 0;    // whatever came before it
  double between_cycles = 0;  // for the pipe to empty between the instructions that it stands for
  double work_cycles = 0;
  double conflict_cycles = 0;  // of those, waiting for UB's banks
  bool is_guess = false;
};
VectorCost vector_cost(const ChipTiming& chip, const AccessPlan& instruction);

double mmad_cycles(const AccessPlan& mmad);

}  // namespace hostcore::timing
