#pragma once

#include <cstdint>

// Kernels for the audit that have to be built for the Ascend 950.
namespace hostcore::testing {

void register_calls(std::uint8_t* gm);
void copies_of_950(std::uint8_t* gm);

}  // namespace hostcore::testing
