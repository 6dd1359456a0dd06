#pragma once

#include "observers/check/step.h"
#include "observers/check/taint.h"

namespace hostcore::check {

// The bits that an instruction read and that were not meant for it, by the buffer it read through.
using Foreign = std::map<const Buffer*, Taints>;

// Accesses on one core that leave their buffer and stay in its memory. The device knows no buffers,
// so one is a warning until it does harm: until bytes that were written through one buffer and read
// through another steer the kernel or end in an output.
class Overruns {
 public:
  void on_mistake(Context& context, std::uint32_t slot, CallId call, const Buffer& buffer,
                  const Words& words);

  // Notes what the instruction wrote outside its buffers. The result is for Definedness to follow.
  const Foreign& after(const Step& step, const Footprint& footprint) {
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
  Foreign foreign_;
};

}  // namespace hostcore::check
