#pragma once

#include <cstdint>

#include "hostcore/chip.h"
#include "hostcore/tensor_shape.h"

// A high-level call such as Ceil needs scratch in UB. There are two ways to plan it: size the
// scratch for the tile (plan_scratch), or size the slices for a given scratch (elements_per_call).
namespace hostcore {

// Bytes. A call fails below min, and gains nothing above max, which may exceed UB.
struct ScratchRange {
  std::uint32_t min;
  std::uint32_t max;
};

// One pass over n bytes takes live_nodes x n + extra_bytes of scratch.
struct ScratchFactor {
  std::uint32_t live_nodes;
  std::uint32_t extra_bytes;
};

// Both throw InputError unless element_bytes is 2 or 4. max stops at the largest whole number of
// blocks that 32 bits hold.
HOSTCORE_API ScratchRange ceil_scratch_range(std::uint64_t elements, std::uint32_t element_bytes,
                                             const Chip& chip = default_chip());
HOSTCORE_API ScratchFactor ceil_scratch_factor(std::uint32_t element_bytes,
                                               const Chip& chip = default_chip());

// As much of what UB has left as helps. The result is never below range.min, so it can exceed
// ub_left; then the tiles have to shrink.
HOSTCORE_API std::uint32_t plan_scratch(std::uint64_t ub_left, ScratchRange range);

#if __cplusplus > 201703L
// The longest slice that each of `calls` handles in one pass, and at least 256 bytes of elements.
// UINT32_MAX when no call sets a limit.
HOSTCORE_API std::uint32_t elements_per_call(std::uint32_t scratch_bytes,
                                             std::uint32_t element_bytes,
                                             AbiSpan<const ScratchFactor> calls);

// Where AbiSpan is a type of its own, this leads to the library's symbol.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 11
inline std::uint32_t elements_per_call(std::uint32_t scratch_bytes, std::uint32_t element_bytes,
                                       AbiSpan<const ScratchFactor> calls) {
  extern std::uint32_t elements_per_call(std::uint32_t, std::uint32_t,
                                         std::span<const ScratchFactor>);
  return elements_per_call(scratch_bytes, element_bytes, detail::as_argument(calls));
}
#endif
#endif

}  // namespace hostcore

// The same under the vendor's names, for hostcore::tiling_chip(). Both throw InputError.
namespace AscendC {

HOSTCORE_API void GetCeilMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize,
                                       bool isReuseSource, std::uint32_t& maxValue,
                                       std::uint32_t& minValue);
HOSTCORE_API void GetCeilTmpBufferFactorSize(std::uint32_t typeSize,
                                             std::uint32_t& maxLiveNodeCount,
                                             std::uint32_t& extraBuf);

}  // namespace AscendC
