#pragma once

#include "observers/check/interval_map.h"
#include "observers/check/step.h"

namespace hostcore::check {

// With unit flags, Mmad and Fixpipe hand each part of L0C to each other in place of events: a flag
// of 2 keeps the part, and 3 gives it up. This finds the waits on one core that nothing ends.
class UnitFlags {
 public:
  void after(const Step& step, const Footprint& footprint);

 private:
  struct Turn {
    bool is_fixpipes;
    std::uint8_t flag;  // of the last Mmad
    CallId call;

    bool operator==(const Turn&) const = default;
  };

  void after_product(const Step& step, const Piece& piece, std::uint8_t flag);
  void after_fixpipe(const Step& step, const Piece& piece, std::uint8_t flag);

  IntervalMap<Turn> turns_;
};

}  // namespace hostcore::check
