#pragma once

#include <functional>

#include "ops/call.h"

// On the 950 a cube core writes into its vector cores' UB, and they write into its L1. No core here
// touches another's memory. The sender writes to its own, which it has no other use for, and posts
// what it wrote. That arrives when the receiver next gets past a cross-core wait, which a kernel
// needs on the device too.
namespace hostcore {

// Whether this core's `memory` stands for that of another core in its block.
bool writes_to_neighbour(const Core& core, Memory memory);

// Call once the work is done. `flow` is the call's, and says which bytes of dst it wrote.
void send_to_neighbour(Call& call, const Operand& dst, const std::function<void(Tracer&)>& flow,
                       std::uint32_t vector_core = 0);

// The two ends of the way. The first needs the scheduler's lock while other cores run, and returns
// whether it replaces bytes that had not arrived yet.
bool post_to(Team& team, std::uint32_t slot, std::uint64_t address, const std::uint8_t* data,
             std::uint64_t bytes);
void take_post(Core& core, Site site);

}  // namespace hostcore
