#pragma once

#include "hostcore/detail/state.h"
#include "observers/check/step.h"

// What the runtime lets pass because the NPU does: overruns that land in GM padding, and
// registers left set.
namespace hostcore::check {

void check_gm_edges(const Step& step, const Footprint& footprint);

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
