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
#define HOSTCORE_FIELDS_LogSoftMaxTiling(X) HOSTCORE_FIELDS_SoftMaxTiling(X)
#define HOSTCORE_FIELDS_LayerNormSeparateTiling(X) X(aLength) X(rLength)
#define HOSTCORE_FIELDS_DeepNormTiling(X) HOSTCORE_FIELDS_RmsNormTiling(X)
#define HOSTCORE_FIELDS_LayerNormGradTiling(X) HOSTCORE_FIELDS_RmsNormTiling(X)
#define HOSTCORE_FIELDS_LayerNormGradBetaTiling(X) HOSTCORE_FIELDS_RmsNormTiling(X)
#define HOSTCORE_FIELDS_BatchNormTiling(X) X(originalBLength) X(meanVarSize)
#define HOSTCORE_FIELDS_GroupNormTiling(X) \
  X(n) X(c) X(hw) X(g) X(d) X(hwAlignSize) X(dhwAlignSize) X(meanVarSize)
#define HOSTCORE_FIELDS_ConfusionTransposeTiling(X) X(batches) X(heads) X(length) X(depth)
#define HOSTCORE_FIELDS_CopyTransposeTiling(X)                                                  \
  X(dstShapeB) X(dstShapeN) X(dstShapeS) X(dstShapeHN) X(dstShapeH) X(srcShapeB) X(srcShapeN)   \
  X(srcShapeS) X(srcShapeHN) X(originalShapeNLen) X(shapeSHValue) X(shapeNsValue)               \
  X(shapeNsnValue) X(invalidParamCopyTransposeTiling) X(shapeBHValue) X(paramsAlign)

#define HOSTCORE_SHAPE_TILINGS(X)                                                                 \
  X(SoftMaxTiling) X(LogSoftMaxTiling) X(RmsNormTiling) X(LayerNormTiling) X(DeepNormTiling)      \
  X(LayerNormGradTiling) X(LayerNormGradBetaTiling) X(BatchNormTiling) X(GroupNormTiling)         \
  X(TopkTiling) X(PadTiling) X(UnPadTiling) X(ConfusionTransposeTiling) X(CopyTransposeTiling)   \
  X(LayerNormSeparateTiling)
// clang-format on

namespace hostcore {
namespace detail {

// The shapes that the device's softmax and BatchNorm have a short cut for.
constexpr bool is_basic_block(std::uint32_t rows, std::uint64_t columns) {
  return rows % 8 == 0 && columns % 64 == 0 && columns < 2048;
}

}  // namespace detail
}  // namespace hostcore

namespace AscendC {

enum class ReducePattern : std::uint8_t { AR, RA };

enum class TopKMode : std::uint8_t { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo : std::uint8_t { RADIX_SELECT, MERGE_SORT };
// Any but UNSET overrides the call's isLargest.
enum class TopKOrder : std::uint8_t { UNSET, LARGEST, SMALLEST };

struct TopKConfig {
  constexpr TopKConfig(TopKAlgo algorithm = TopKAlgo::MERGE_SORT, TopKOrder end = TopKOrder::UNSET,
                       bool sorts = true)
      : algo(algorithm), order(end), sorted(sorts) {}

  TopKAlgo algo;
  TopKOrder order;
  bool sorted;
};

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
