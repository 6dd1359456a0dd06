#pragma once

#include <cstdint>

// The tiling structs of the high-level calls that work on shapes. Each list of fields makes both
// the plain struct here and the optiling:: class in tiling/shape_tiling.h, so the layouts agree.
// Every list has an even length, because saved tiling data is padded to 8 bytes.

// clang-format off
#define HOSTCORE_FIELDS_SoftMaxTiling(X)                                                    \
  X(srcM) X(srcK) X(srcSize) X(outMaxM) X(outMaxK) X(outMaxSize) X(splitM) X(splitK)        \
  X(splitSize) X(reduceM) X(reduceK) X(reduceSize) X(rangeM) X(tailM) X(tailSplitSize)      \
  X(tailReduceSize)
#define HOSTCORE_FIELDS_RmsNormTiling(X) X(bLength) X(sLength) X(hLength) X(originalHLength)
#define HOSTCORE_FIELDS_LayerNormTiling(X) \
  X(bLength) X(sLength) X(hLength) X(originalHLength) X(inputXSize) X(meanVarSize)
#define HOSTCORE_FIELDS_TopkTiling(X) \
  X(tmpLocalSize) X(allDataSize) X(innerDataSize) X(sortRepeat) X(kAlignFourBytes) X(kAlignTwoBytes)
#define HOSTCORE_FIELDS_PadTiling(X) X(srcHeight) X(srcWidth) X(srcOriWidth) X(reserved)
#define HOSTCORE_FIELDS_UnPadTiling(X) X(srcHeight) X(srcWidth)

#define HOSTCORE_SHAPE_TILINGS(X) \
  X(SoftMaxTiling) X(RmsNormTiling) X(LayerNormTiling) X(TopkTiling) X(PadTiling) X(UnPadTiling)
// clang-format on

namespace AscendC {

enum class TopKMode : std::uint8_t { TOPK_NORMAL, TOPK_NSMALL };

namespace tiling {
#define HOSTCORE_PLAIN_FIELD(name) std::uint32_t name = 0;
#define HOSTCORE_PLAIN_TILING(Name)              \
  struct Name {                                  \
    HOSTCORE_FIELDS_##Name(HOSTCORE_PLAIN_FIELD) \
  };
HOSTCORE_SHAPE_TILINGS(HOSTCORE_PLAIN_TILING)
#undef HOSTCORE_PLAIN_TILING
#undef HOSTCORE_PLAIN_FIELD
}  // namespace tiling

}  // namespace AscendC
