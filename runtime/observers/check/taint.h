#pragma once

#include "observers/check/findings.h"
#include "observers/check/interval_map.h"

namespace hostcore::check {

// Why some bits are undefined. It travels with them through copies and arithmetic.
struct Taint {
  enum class Cause : std::uint8_t {
    Fresh,        // local memory that nothing has written since `origin` gave it out
    Unspecified,  // `origin` leaves anything there
    Lent,         // the same, in a source that it was also given to work in
    PastEnd,      // `origin` read beyond the end of `range`
    Unwritten,    // GM in `range` that nothing has written; `origin` read it
    Accumulated,  // the same, but `origin` added to it
    Kept,         // what a scratch queue's only buffer held before `origin` gave it out again
    Repeated,     // `origin` filled a block with copies of an element; ordinary numbers
    Summed,       // the same, after a sum has taken them in
    Overrun,      // `origin` left its buffer, and they are not what their reader was meant to find
  };
  // What the store to GM makes of them, when they only fill up a block that starts with data.
  enum class Filler : std::uint8_t { No, Yes, PastDeclaredSize };

  Cause cause = Cause::Fresh;
  Filler filler = Filler::No;
  CallId origin = 0;
  CallId mixed_by = 0;     // the first instruction that spread them to other lanes
  CallId store = 0;        // that put them in GM
  std::uint32_t slot = 0;  // of that store
  const GmRange* range = nullptr;

  // What a declared output held before the launch, which its caller may have put there.
  bool is_from_output() const {
    return (cause == Cause::Unwritten || cause == Cause::Accumulated) &&
           range->role == GmRole::Output;
  }
  // Where several meet, the gravest is followed.
  int gravity() const {
    if (cause == Cause::Repeated) return 0;
    if (cause == Cause::Overrun) return 3;
    return cause == Cause::Kept || cause == Cause::Lent || is_from_output() ? 1 : 2;
  }
  bool operator==(const Taint&) const = default;
};

// By bit, at 8 x key_of, since a comparison packs a defined lane beside an undefined one.
using Taints = IntervalMap<Taint>;

}  // namespace hostcore::check
