#pragma once

#include "base/convert.h"
#include "hostcore/detail/reduce.h"
#include "machine/core.h"

namespace hostcore::registers {

// Only the 950 reduces tensors of integers.
inline bool reduces_integers(DType type, Site site) {
  return is_integer(type) && bits_of(type) >= 16 &&
         Core::current(site).chip().arch == Arch::Ascend950;
}

// A sum, a maximum or a minimum. `with_index` is for one row, and puts the extreme's place after
// it.
void reduce_integers(const detail::AxisReducing& in, bool with_index, Site site);

}  // namespace hostcore::registers
