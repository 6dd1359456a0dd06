#pragma once

#include <array>
#include <cstdint>

namespace hostcore::simt {

// How far the block of threads on an observed core has got. It is one of the core's attachments.
struct Progress {
  bool is_running = false;
  std::uint64_t phase = 0;                     // a new one for each block, and after each barrier
  std::array<std::uint32_t, 64> warp_calls{};  // that each warp has got past
};

}  // namespace hostcore::simt
