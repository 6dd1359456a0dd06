#pragma once

#include <cstdint>
#include <optional>

#include "compare/criterion.h"

// The vector loop for the usual large comparison: floats that differ everywhere, but barely.
namespace hostcore::tools {

inline constexpr std::uint64_t kLastBitsBlock = 256;  // elements
inline constexpr std::uint32_t kLastBitsUlps = 3;

// Counts are of elements.
struct LastBits {
  std::uint32_t differing = 0;
  std::uint32_t one_ulp = 0;
  std::uint32_t most_ulps = 0;
  std::uint32_t wrong = 0;
  std::uint32_t wrong_and_larger = 0;  // in magnitude
  std::uint32_t wrong_by_one = 0;
  std::uint32_t wrong_by_one_from_even = 0;
  float most_absolute = 0;
  float most_relative = 0;
  float relative_sum = 0;  // only under the vendor's rule
};

// Measures one block. Empty unless both sides are the same 16- or 32-bit float, every pair is
// finite and within kLastBitsUlps, and no pair comes near a tolerance.
std::optional<LastBits> measure_last_bits(const Judge& judge, const std::uint8_t* actual,
                                          const std::uint8_t* expected);

}  // namespace hostcore::tools
