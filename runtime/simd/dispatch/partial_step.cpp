#include <cstring>

#include "simd/lane_loop.h"

namespace hostcore::simd {

void run_partial_step(LaneFunction run, std::uint8_t* dst, const std::uint8_t* src0,
                      const std::uint8_t* src1, std::size_t count, std::uint64_t scalar,
                      std::uint32_t step, std::uint32_t dst_bits, std::uint32_t src_bits) {
  constexpr std::size_t kMostStepBytes = 256;
  alignas(64) std::uint8_t padded[3][kMostStepBytes] = {};
  const std::size_t dst_bytes = (count * dst_bits + 7) / 8;
  const std::size_t src_bytes = (count * src_bits + 7) / 8;
  std::memcpy(padded[0], dst, dst_bytes);
  std::memcpy(padded[1], src0, src_bytes);
  std::memcpy(padded[2], src1, src_bytes);
  run(padded[0], padded[1], padded[2], step, scalar, false);
  if (count * dst_bits % 8 != 0) {
    // An odd number of 4-bit lanes leaves the last high nibble alone.
    padded[0][dst_bytes - 1] = (padded[0][dst_bytes - 1] & 0x0F) | (dst[dst_bytes - 1] & 0xF0);
  }
  std::memcpy(dst, padded[0], dst_bytes);
}

}  // namespace hostcore::simd
