#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/per_isa.h"

namespace hostcore::simd {

// The loops that rearrange elements of one size.
struct MoveLoops {
  // Copies the elements at these byte offsets from `table`. dst overlaps neither input.
  void (*gather)(std::uint8_t* dst, const std::uint8_t* table, const std::uint8_t* offsets,
                 std::size_t count);
  // Fills blocks that are `pitch` bytes apart, each with the next element of src.
  void (*fill_blocks)(std::uint8_t* dst, std::size_t pitch, const std::uint8_t* src,
                      std::size_t count);
  // Copies `count` elements that are 2 or 4 apart, reading nothing after the last. dst may be src.
  void (*pick)(std::uint8_t* dst, const std::uint8_t* src, std::size_t count, std::uint32_t step);
  // In place. The tile has 16 rows: of 16 elements, or of 8 if they are 32-bit.
  void (*transpose_tile)(std::uint8_t* tile);
  // The same from 16 rows anywhere to 16 others. All are read before any is written.
  void (*transpose_rows)(std::uint8_t* const* dst, std::size_t dst_offset,
                         const std::uint8_t* const* src, std::size_t src_offset);
};

struct OffsetSurvey {
  std::uint32_t largest;
  std::uint32_t bits;  // set in any of them
};

}  // namespace hostcore::simd

namespace hostcore {
// For elements of 1, 2, 4 or 8 bytes.
HOSTCORE_DECLARE_PER_ISA(const MoveLoops& move_loops(std::uint32_t element_bytes));
// Stores past the cache. Any alignment will do.
HOSTCORE_DECLARE_PER_ISA(void stream_copy(std::uint8_t* dst, const std::uint8_t* src,
                                          std::size_t bytes));
HOSTCORE_DECLARE_PER_ISA(OffsetSurvey survey_offsets(const std::uint8_t* offsets,
                                                     std::size_t count));
}  // namespace hostcore
