#pragma once

#include "observers/check/step.h"
#include "observers/check/taint.h"

namespace hostcore::check {

// Accesses on one core that leave their buffer and stay in its memory. The device knows no buffers,
// so one is a warning until it does harm: until bytes that were written through one buffer and read
// through another steer the kernel or end in an output.
class Overruns {
 public:
  void on_mistake(Context& context, std::uint32_t slot, CallId call, const Buffer& buffer,
                  const Words& words);

  // Notes what the instruction wrote outside its buffers. Gives the bits that it read and that were
  // not meant for it, for Definedness to follow.
  const Taints& after(const Step& step, const Footprint& footprint) {
    if (has_overrun_) follow(step, footprint);
    return foreign_;
  }

  // `harm` is what the taint has done.
  static void escalate(Findings& findings, const Taint& taint, const std::string& harm);

 private:
  struct Spill {
    const Buffer* buffer;
    CallId call;

    bool operator==(const Spill&) const = default;
  };

  void follow(const Step& step, const Footprint& footprint);

  bool has_overrun_ = false;
  IntervalMap<Spill> spills_;
  Taints foreign_;
};

}  // namespace hostcore::check
