#pragma once

#include <string>
#include <vector>

#include "observers/timing/chip_timing.h"
#include "observers/timing/pipeline.h"

// Times a core's steps again, at the one price that the launch settled on.
namespace hostcore::timing {

// A stretch of time that the core's end waits for.
struct Leg {
  std::uint32_t step = 0;
  Cause cause = Cause::Issue;
  double ns = 0;
};

// One instruction.
struct TimedInstruction {
  std::uint32_t step = 0;
  double start_ns = 0;
  double end_ns = 0;  // or the start of the pipe's next, if they overlap
  double wait_ns = 0;
  // The Wait, Drain or Await that ended the pipe's idling, or -1; and whether by way of holding up
  // the scalar unit. With neither, the scalar unit was just busy.
  std::int64_t waited_at = -1;
  bool waited_for_issue = false;
};

// One core's time, what made it that long, and when each instruction ran.
struct Replay {
  double ns = 0;
  std::vector<Leg> critical_path;  // adds up to `ns`, from the end backwards
  std::vector<TimedInstruction> instructions;
};

Replay replay(const ChipTiming& chip, const Program& program, double price);

// Only the length.
double replay_ns(const ChipTiming& chip, const Program& program, double price);

}  // namespace hostcore::timing
