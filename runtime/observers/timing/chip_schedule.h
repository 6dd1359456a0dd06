#pragma once

#include <cstdint>
#include <vector>

#include "observers/timing/core_record.h"

namespace hostcore::timing {

// One block, as the chip sees it.
struct BlockDemand {
  Times duration;
  double gm_bytes = 0;  // that miss L2, weighted by how long they take GM
  double l2_bytes = 0;
  std::vector<LineUse> contested_lines;
};

struct BlockRun {
  std::uint32_t core = 0;
  double start_ns = 0;
  double end_ns = 0;
  double queued_ns = 0;  // after end_ns, for shared lines
  double price = 0;      // what it paid for a byte, on average
};

// What holds for all blocks of a launch.
struct Conditions {
  std::uint32_t cores = 1;  // how many blocks can run at once
  double ready_ns = 0;      // no block starts before the kernel's code has been fetched
  double miss_share = 0;    // of all bytes: those that miss L2
  double slow_share = 0;    // those, and those beyond a core's reach
};

// Runs the blocks in order, each on the first core that falls free. The blocks that run at any
// moment share GM and L2: the price of a byte rises until their demand fits.
std::vector<BlockRun> schedule_blocks(const ChipTiming& chip,
                                      const std::vector<BlockDemand>& blocks,
                                      const Conditions& conditions);

}  // namespace hostcore::timing
