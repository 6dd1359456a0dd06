#pragma once

#include "hostcore/detail/state.h"
#include "observers/check/step.h"

// What the runtime lets pass because the NPU does: overruns that land in GM padding, and
// registers left set.
namespace hostcore::check {

// Whether check_gm_edges has anything to look at.
inline bool may_pass_gm_edge(const AccessPlan& plan) {
  for (const Operand& operand : plan.operands()) {
    const std::uint64_t end = operand.address + operand.bytes;
    if (operand.memory == Memory::GM && (!operand.range->known || end > operand.range->end ||
                                         (operand.declared_end != 0 && end > operand.declared_end)))
      return true;
  }
  return false;
}
void check_gm_edges(const Step& step, const Footprint& footprint);
// For a scalar load or store that counts on an alignment.
void check_element_alignment(const Step& step);
// For an atomic store.
void check_atomic_type(const Step& step);

// The workspace that the launch was given, if it has no room for the system's part.
const GmRange* cramped_workspace_of(const Core& core);
void check_workspace(const Step& step, const Footprint& footprint, const GmRange& cramped);

// Select keeps scratch at the top of UB. This warns if one core has data there too.
class ReservedTopWatch {
 public:
  void after(const Step& step, const Footprint& footprint) {
    for (const Operand& operand : step.plan.operands()) {
      if (operand.memory == Memory::UB &&
          operand.address + operand.bytes > step.core.chip().usable_ub_bytes() &&
          operand.is_result() && !footprint.writes.empty())
        writer_ = step.call;
    }
    if (writer_ != 0 && step.plan.info.uses_reserved_ub) report(step);
  }

 private:
  void report(const Step& step) const;

  CallId writer_ = 0;
};

// Which lines set one core's registers.
class RegisterWatch {
 public:
  void on_write(const Step& step, const detail::SetState& write);
  void on_exit(Context& context, const Core& core) const;

 private:
  CallId mask_ = 0;
  LaneMask mask_value_ = 0;
  CallId counter_mode_ = 0;
  CallId atomic_ = 0;
};

}  // namespace hostcore::check
