#pragma once

#include <cstdint>

namespace hostcore {

// The unit that DataCopy moves and that UB addresses align to.
inline constexpr std::uint32_t kBlockBytes = 32;
// A vector instruction works through eight blocks at a time.
inline constexpr std::uint32_t kBlocksPerRepeat = 8;
inline constexpr std::uint32_t kRepeatBytes = kBlockBytes * kBlocksPerRepeat;
inline constexpr std::uint32_t kMaxBlockDim = 65535;

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t unit) {
  return value / unit + (value % unit != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return divide_up(value, unit) * unit;
}

constexpr std::uint64_t round_down(std::uint64_t value, std::uint64_t unit) {
  return value - value % unit;
}

}  // namespace hostcore
