#pragma once

#include "hostcore/isa.h"

namespace hostcore {

// Whether the host has, at this instruction set's width, an instruction that adds four products of
// bytes to each sum: VNNI, AVX-VNNI or ARM's dot product.
bool has_byte_products(Isa isa);

}  // namespace hostcore
