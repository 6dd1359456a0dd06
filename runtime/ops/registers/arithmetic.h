#pragma once

#include "ops/registers/register.h"

namespace hostcore::registers {

// Every lane of a register shaped as `like`. `out` may be a source, and holds the accumulator of an
// operation that has one.
void compute_lanes(const Core& core, detail::RegisterOp op, const RegisterRef& like,
                   std::uint8_t* out, const std::uint8_t* a, const std::uint8_t* b,
                   LaneRules rules);

}  // namespace hostcore::registers
