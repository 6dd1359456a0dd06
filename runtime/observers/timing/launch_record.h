#pragma once

#include <optional>
#include <vector>

#include "hostcore/profile.h"
#include "machine/team.h"
#include "observers/timing/chip_schedule.h"
#include "observers/timing/replay.h"
#include "observers/timing/source_text.h"

// After a launch: estimate, then explain, advise and place_spans.
namespace hostcore::timing {

struct KeptCore {
  std::uint32_t slot = 0;
  Program program;
};

// What is left of a launch once all its cores have ended.
struct LaunchRecord {
  std::vector<CoreRecord> cores;  // by slot
  std::vector<TensorTraffic> tensors;
  // The slowest cube core and the slowest of the others, the slower of the two first.
  std::vector<KeptCore> slowest;
};

// What a block takes beyond its slowest core's own steps.
struct BlockExtras {
  double cold_cube_ns = 0;
  double shared_rows_ns = 0;
};

// How the launch went on the chip.
struct Outcome {
  Conditions conditions;
  std::uint32_t cores_per_block = 1;
  std::vector<BlockDemand> blocks;
  std::vector<BlockExtras> extras;
  std::vector<BlockRun> runs;
  double lead_ns = 0;  // before the times in `runs`
  double total_ns = 0;
  double gm_ns = 0;  // that GM needs for all its bytes
  double l2_ns = 0;

  // The blocks on the core that ends last. With the launch's own time they make up total_ns.
  double steps_ns = 0;  // their slowest cores' steps
  double cold_cube_ns = 0;
  double shared_cube_ns = 0;  // waiting for a cube that two vector cores use
  double shared_lines_ns = 0;

  const BlockRun& run_of(std::uint32_t slot) const { return runs[slot / cores_per_block]; }
  double launch_ns() const {
    return total_ns - steps_ns - cold_cube_ns - shared_cube_ns - shared_lines_ns;
  }
};

// Fills in the profile's time and shares.
Outcome estimate(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, bool cold_l2,
                 Profile& profile);

// What the stages after the estimate work from.
struct TimedLaunch {
  const ChipTiming& chip;
  const LaunchRecord& launch;
  const Outcome& outcome;
  std::vector<Replay> replays;  // of launch.slowest
  SourceText& source;
};

// Fills in the parts, the lines, the bottleneck and the range.
void explain(const TimedLaunch& timed, Profile& profile);
std::vector<Advice> advise(const TimedLaunch& timed, const Profile& profile);
void place_spans(const Team& team, const TimedLaunch& timed, Profile& profile);

}  // namespace hostcore::timing
