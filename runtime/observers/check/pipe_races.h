#pragma once

#include "observers/check/access_log.h"
#include "observers/check/step.h"

// Races between the pipes of one core.
namespace hostcore::check {

// The rule of the buffer-protocol warning that a race on a freed tensor makes an error.
inline constexpr std::string_view kUseAfterFree = "use";

// What the instruction's pipe is ordered after, its own earlier work included where the hardware
// or the compiler sees to that.
inline Epochs known_to_step(const Step& step) {
  const Pipe pipe = step.plan.pipe;
  Epochs known = step.clocks.known_to(pipe);
  const bool overtakes_itself = pipe == Pipe::MTE2 || pipe == Pipe::MTE3 ||
                                (pipe == Pipe::V && !step.context.settings.auto_sync &&
                                 step.core.chip().arch != Arch::Ascend950);
  if (!overtakes_itself) known[index_of(pipe)] = UINT32_MAX;
  return known;
}

// Reports the race, unless the compiler would add a sync for it. Either way the sync then takes
// effect, so that all that it would order is one finding.
void settle_pipe_race(const Step& step, const Piece& piece, Access access, const Rival& rival,
                      bool same_values = false);

// Checks the instruction's local accesses against the core's log, and adds them to it.
void check_local_races(const Step& step, const Footprint& footprint, AccessLog& log);

// The same for an element that operator() hands out. It may be read or stored to, so only what is a
// race either way is reported, and auto-sync is taken to order both.
void check_local_reference(const Step& step, const Piece& piece, const AccessLog& log);

}  // namespace hostcore::check
