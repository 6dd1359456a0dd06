#pragma once

#include <cstdint>
#include <string_view>

#include "hostcore/detail/lanewise.h"

namespace hostcore {

// The API that issues the operation: "Add", "Cast".
const char* name_of(detail::LaneOp op);

// The basic instructions that the device runs for a high-level call which is one loop here. They
// are counted from a textbook expansion, since the vendor's are not published.
struct BasicPasses {
  std::uint8_t light = 0;   // such as Muls
  std::uint8_t binary = 0;  // such as Mul
  std::uint8_t exp = 0;     // Exp, Ln or Sqrt
  std::uint8_t div = 0;
};

// All zero for a basic instruction.
BasicPasses basic_passes_of(std::string_view name);

}  // namespace hostcore
