#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/detail/compare.h"
#include "simd/per_isa.h"

// Loops between dense lanes and one bit for each. They take whole repeats only.
namespace hostcore {

namespace simd {
// A scalar is a repeat filled with it, which does not advance.
struct BitSource {
  const std::uint8_t* data;
  bool advances = true;
};
}  // namespace simd

// The type is half, float or int32.
HOSTCORE_DECLARE_PER_ISA(void compare_lanes(std::uint8_t* bits, BitSource a, BitSource b,
                                            std::size_t repeats, DType type,
                                            detail::Relation relation));

// Lanes have 16 or 32 bits. A set bit picks `a`.
HOSTCORE_DECLARE_PER_ISA(void select_lanes(std::uint8_t* dst, BitSource bits, const std::uint8_t* a,
                                           BitSource b, std::size_t repeats,
                                           std::uint32_t lane_bits));

}  // namespace hostcore
