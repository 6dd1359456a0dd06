#pragma once

#include <cstdint>
#include <functional>

#include "machine/core.h"

// What observers hear of a block of SIMT threads.
namespace hostcore::simt {

// Runs the block as one piece of work on the vector pipe.
void run_observed(Core& core, std::uint32_t threads, Site site, const std::function<void()>& run);

// The barrier at `site` opens, with `here` threads at it and `elsewhere` at other barriers.
void note_barrier(Site site, std::uint32_t here, std::uint32_t elsewhere, std::uint32_t threads);

// The lanes of a warp get past the call at `site`.
void note_warp_call(Site site, std::uint32_t warp);

// Some lanes of a warp make the call at `site` while others wait at another.
void note_divergence(Site site);

}  // namespace hostcore::simt
