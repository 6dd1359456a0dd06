#pragma once

#include <cstddef>
#include <cstdint>

#include "base/cache_lines.h"
#include "hostcore/blocks.h"
#include "hostcore/chip.h"
#include "hostcore/detail/lanewise.h"
#include "simd/fused/operations.h"

namespace hostcore::simd {

// A loop takes a step of lanes at a time, which divides this on every instruction set.
inline constexpr std::uint32_t kLongestStep = 32;

// Computes `count` dense lanes, touching no byte beyond them. dst may be a source. With `stream`,
// dst is 64-byte aligned, and a count of whole steps is stored past the cache.
using LaneFunction = void (*)(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                              std::size_t count, std::uint64_t scalar, bool stream);

// What a loop prefetches as it goes: the lines at `next`, which moves on by `pace` each round.
struct Prefetching {
  // For a loop that has nothing to fetch.
  [[gnu::always_inline]] static Prefetching idle(const void* cached) {
    return {reinterpret_cast<std::uintptr_t>(cached), 0};
  }

  std::uintptr_t next;
  std::size_t pace;
};

// Repeats of consecutive lanes that lie a pitch of bytes apart. They run in order.
struct StridedWork {
  [[gnu::always_inline]] void advance() {
    dst += dst_pitch;
    src0 += src0_pitch;
    src1 += src1_pitch;
    prefetch_some<kRepeatBytes / kCacheLineBytes>(ahead.next);
    ahead.next += ahead.pace;
  }

  std::uint8_t* dst;
  const std::uint8_t* src0;
  const std::uint8_t* src1;
  std::size_t dst_pitch;
  std::size_t src0_pitch;
  std::size_t src1_pitch;
  std::size_t repeats;
  std::size_t lanes;  // in each
  std::uint64_t scalar;
  Prefetching ahead;
};
using StridedFunction = void (*)(const StridedWork& work);

struct StridedLoops {
  std::uint32_t step;  // a power of two, which divides the lanes
  StridedFunction plain;
  StridedFunction by_one_block;  // where a repeat has one block of src1 for all of its own
};

// One row of the table of element-wise operations.
struct LaneLoop {
  LaneFunction run;
  std::uint32_t dst_bits;
  std::uint32_t src_bits;
  detail::LaneKey key{{}, {}, {}};
  std::uint8_t sources;
  bool reads_dst;
  bool can_overflow;  // in saturation mode, inf and NaN in its result are replaced
  ArchSet archs;
  // Of every operand. If they differ or are packed, so many that no buffer holds one lane.
  std::uint64_t lane_bytes = dst_bits == src_bits && dst_bits >= 8 ? dst_bits / 8 : UINT32_MAX;
  Fusion fusion = fusion_of(key);
  const StridedLoops* strided = nullptr;  // for the quickest operations on halves and floats
};

// Finishes a loop whose last `count` lanes do not fill a step, by running it on padded copies.
void run_partial_step(LaneFunction run, std::uint8_t* dst, const std::uint8_t* src0,
                      const std::uint8_t* src1, std::size_t count, std::uint64_t scalar,
                      std::uint32_t step, std::uint32_t dst_bits, std::uint32_t src_bits);

}  // namespace hostcore::simd
