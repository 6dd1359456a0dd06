#pragma once

#include "simd/fused/encoder.h"
#include "simd/fused/formula.h"

namespace hostcore::simd {

Listing listing_of(const Formula& formula, const Encoder& encoder);

}  // namespace hostcore::simd
