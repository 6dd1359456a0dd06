#pragma once

#include "machine/core.h"
#include "observers/check/clocks.h"
#include "observers/check/findings.h"
#include "observers/check/footprint.h"

namespace hostcore::check {

// What the checker's parts share during one launch. Only one core runs at a time.
struct Context {
  Team& team;
  const CheckSettings settings;
  Calls calls;
  Findings findings{calls};

  // "core 3", "cube core 0".
  std::string name_core(std::uint32_t slot) const {
    const CoreIdentity core = team.identity_of(slot);
    return message("{}core {}", core.kind == CoreKind::Cube ? "cube " : "", core.block_index);
  }
};

// One call on one core.
struct Moment {
  Context& context;
  Core& core;
  Clocks& clocks;
  CallId call;

  // A finding at this instruction's line.
  template <class MakeWords>
  void report(FaultId id, Severity severity, CallId other, std::string_view rule,
              MakeWords words) const {
    context.findings.add({id, severity, call, other, rule}, core.slot(), words);
  }
  std::string describe(CallId other) const { return context.calls.describe(other); }
};

// Numbering the call takes a look-up, so the commonest put it off until they need it.
[[gnu::always_inline]] inline Moment moment_of(Context& context, Core& core, Clocks& clocks,
                                               Site site, const char* api,
                                               const probes::CallPath* path) {
  context.findings.next_instruction();
  return {context, core, clocks, context.calls.id_of(site, api, path)};
}

// A call that has a plan, as all have but those of pipes and queues.
struct Step : Moment {
  const AccessPlan& plan;
};

}  // namespace hostcore::check
