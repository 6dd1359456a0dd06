#pragma once

#include "hostcore/launch.h"
#include "machine/plan.h"

namespace hostcore {

struct OperandName;

// Watches one launch. Calls for one core come in program order on one thread; calls for different
// cores can come at once, unless wants_one_thread. A core that waits for another gets its `after`
// once the other has had its `before`. Observers may raise a fault, except from finish.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual bool wants_one_thread() const { return false; }
  virtual void begin_core(Core& /*core*/) {}
  // False skips the work of an operation, unless its row says that it always runs.
  virtual bool before(Core& /*core*/, const AccessPlan& /*plan*/) { return true; }
  // Not called if the instruction faulted.
  virtual void after(Core& core, const AccessPlan& plan) = 0;
  // A call of a pipe or a queue, once it has taken effect. These are most of all calls, so an
  // observer may spare them their plan.
  virtual void on_buffer_event(Core& core, const Instruction& event) {
    const AccessPlan plan(event);
    before(core, plan);
    after(core, plan);
  }
  // A mistake that the device gets away with. It mostly comes ahead of its instruction's `before`.
  virtual void on_mistake(Core& /*core*/, const OperandName& /*name*/, const Fault& /*fault*/) {}
  // Not called if the core faulted or was cancelled.
  virtual void end_core(Core& /*core*/) {}
  // After every core has stopped. `result` already holds the runtime's own fault, if any.
  virtual void finish(LaunchResult& result) = 0;
};

}  // namespace hostcore
