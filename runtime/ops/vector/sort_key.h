#pragma once

#include <cstdint>
#include <cstring>

namespace hostcore {

// Grows as a half or float score falls, so that ascending keys are in sorted order. NaN is the
// largest score, and the two zeros are equal.
inline std::uint32_t descending_key(const std::uint8_t* score, std::uint32_t bytes) {
  std::uint32_t bits = 0;
  bytes == 2 ? std::memcpy(&bits, score, 2) : std::memcpy(&bits, score, 4);
  const std::uint32_t magnitude = bits & (bytes == 2 ? 0x7FFF : 0x7FFFFFFF);
  if (magnitude > (bytes == 2 ? 0x7C00U : 0x7F800000U)) return 0;
  return bits == magnitude ? 0x80000000 - magnitude : 0x80000000 + magnitude;
}

// A key above a position, which makes any sort of these stable.
inline std::uint64_t ranked(std::uint32_t key, std::uint32_t position) {
  return std::uint64_t{key} << 32 | position;
}
inline std::uint32_t position_in(std::uint64_t rank) { return static_cast<std::uint32_t>(rank); }

}  // namespace hostcore
