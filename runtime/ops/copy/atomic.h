#pragma once

#include "machine/core.h"

namespace hostcore {

// Raises `unsupported` unless the chip has atomics of this type.
void check_atomic_type(const Core& core, DType type, Site site);

// dst = dst op src, by the core's atomic registers. Each element is updated as one step.
void combine_atomically(const Core& core, std::uint8_t* dst, const std::uint8_t* src,
                        std::uint64_t bytes);

}  // namespace hostcore
