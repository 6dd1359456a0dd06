#pragma once

#include "simd/fused/encoder.h"
#include "simd/fused/formula.h"

namespace hostcore::simd {

// Gives the listing's values their registers, and encodes the loop. False if they need more than
// the frame's spare vectors besides.
bool assemble(const Listing& listing, const Outline& outline, Encoder& encoder);

}  // namespace hostcore::simd
