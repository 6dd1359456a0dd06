#include "hostcore/ceil_tiling.h"

#include <algorithm>
#include <limits>
#include <string>

#include "hostcore/blocks.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {
constexpr std::uint32_t kNoLimit = std::numeric_limits<std::uint32_t>::max();
}

ScratchFactor ceil_scratch_factor(std::uint32_t element_bytes, const Chip& chip) {
  if (element_bytes != 2 && element_bytes != 4) {
    throw InputError("Ceil takes half or float, not elements of " + std::to_string(element_bytes) +
                     " bytes");
  }
  // The 950 rounds in registers; the others round by way of floats in the scratch.
  return {chip.arch == Arch::Ascend950 ? 0 : 4 / element_bytes, 0};
}

ScratchRange ceil_scratch_range(std::uint64_t elements, std::uint32_t element_bytes,
                                const Chip& chip) {
  const std::uint32_t copies = ceil_scratch_factor(element_bytes, chip).live_nodes;
  const std::uint64_t bytes = std::min<std::uint64_t>(elements, kNoLimit) * element_bytes;
  const std::uint64_t most = copies * std::max<std::uint64_t>(bytes, kRepeatBytes);
  return {copies * kRepeatBytes,
          static_cast<std::uint32_t>(std::min(most, round_down(kNoLimit, kBlockBytes)))};
}

std::uint32_t plan_scratch(std::uint64_t ub_left, ScratchRange range) {
  return std::max(range.min,
                  static_cast<std::uint32_t>(std::min<std::uint64_t>(ub_left, range.max)));
}

std::uint32_t elements_per_call(std::uint32_t scratch_bytes, std::uint32_t element_bytes,
                                std::span<const ScratchFactor> calls) {
  if (element_bytes == 0) throw InputError("an element cannot have 0 bytes");
  std::uint32_t elements = kNoLimit;
  for (const ScratchFactor& call : calls) {
    if (call.live_nodes == 0) continue;
    const std::uint32_t usable = scratch_bytes - std::min(scratch_bytes, call.extra_bytes);
    elements = std::min(elements, usable / call.live_nodes / element_bytes);
  }
  return std::max(elements, kRepeatBytes / element_bytes);
}

}  // namespace hostcore

void AscendC::GetCeilMaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize,
                                   bool /*isReuseSource*/, std::uint32_t& maxValue,
                                   std::uint32_t& minValue) {
  const std::int64_t elements = srcShape.GetShapeSize();
  if (elements < 0)
    throw hostcore::InputError("GetCeilMaxMinTmpSize is given a shape of unknown size");
  const auto range = hostcore::ceil_scratch_range(elements, typeSize, hostcore::tiling_chip());
  maxValue = range.max;
  minValue = range.min;
}

void AscendC::GetCeilTmpBufferFactorSize(std::uint32_t typeSize, std::uint32_t& maxLiveNodeCount,
                                         std::uint32_t& extraBuf) {
  const auto factor = hostcore::ceil_scratch_factor(typeSize, hostcore::tiling_chip());
  maxLiveNodeCount = factor.live_nodes;
  extraBuf = factor.extra_bytes;
}
