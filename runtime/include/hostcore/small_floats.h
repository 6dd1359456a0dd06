#pragma once

#include <cstdint>

#include "hostcore/export.h"
#include "hostcore/half.h"

namespace hostcore {

// The value of an 8-bit or 4-bit float's code.
HOSTCORE_API float value_of_code(DType type, std::uint8_t code);

namespace numbers {

// One byte of the Ascend 950's small floats: an 8-bit value, or two 4-bit ones with the first in
// the low nibble. As on the device it is no arithmetic type, and a literal does not convert to it.
template <DType kType>
struct SmallFloat {
  static constexpr DType kDType = kType;

  explicit operator float() const { return value_of_code(kType, bits); }

  std::uint8_t bits;
};

// Two 4-bit integers, as a register holds them.
struct Int4Pair {
  std::uint8_t bits;
};

}  // namespace numbers

using numbers::Int4Pair, numbers::SmallFloat;

}  // namespace hostcore
