#pragma once

#include "graph/types.h"
#include "tiling/shape_tiling.h"

// The host side of the high-level calls that mask, quantise or transpose. As in shape_tiling.h, the
// sizes are hostcore's own: here a repeat for each row, from one to sixteen.
namespace AscendC {

#define HOSTCORE_PLAIN_SCRATCH(Name)                                                         \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,     \
                                       uint32_t& maxValue, uint32_t& minValue) {             \
    hostcore::detail::staging_scratch_range("Get" #Name "MaxMinTmpSize", srcShape, maxValue, \
                                            minValue);                                       \
  }
HOSTCORE_PLAIN_SCRATCH(AscendQuant)
HOSTCORE_PLAIN_SCRATCH(AscendDequant)
#undef HOSTCORE_PLAIN_SCRATCH

inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& srcShape,
                                            const ge::Shape& /*scaleShape*/, bool /*isTranspose*/,
                                            ge::DataType /*inputDataType*/,
                                            ge::DataType /*outputDataType*/, uint32_t& maxValue,
                                            uint32_t& minValue) {
  hostcore::detail::staging_scratch_range("GetAscendAntiQuantMaxMinTmpSize", srcShape, maxValue,
                                          minValue);
}

inline void GetDropOutMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                    bool /*isReuseSource*/, uint32_t& maxValue,
                                    uint32_t& minValue) {
  hostcore::detail::staging_scratch_range("GetDropOutMaxMinTmpSize", srcShape, maxValue, minValue);
}

// Each of the two has an older name and a newer one. A scalar source has the shape [1].
#define HOSTCORE_SELECT_SCRATCH(Name)                                                           \
  inline void Get##Name##MaxMinTmpSize(                                                         \
      const ge::Shape& /*src0Shape*/, const ge::Shape& /*src1Shape*/, uint32_t /*srcTypeSize*/, \
      const ge::Shape& maskShape, uint32_t /*maskTypeSize*/, bool /*isReuseMask*/,              \
      uint32_t& maxValue, uint32_t& minValue) {                                                 \
    hostcore::detail::staging_scratch_range("Get" #Name "MaxMinTmpSize", maskShape, maxValue,   \
                                            minValue);                                          \
  }
HOSTCORE_SELECT_SCRATCH(SelectWithBytesMask)
HOSTCORE_SELECT_SCRATCH(Select)
#undef HOSTCORE_SELECT_SCRATCH

// The type is a TransposeType from 1 to 7. The shape is [B, N, S, H / N], or for the last [H, W].
HOSTCORE_API void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                         uint32_t typeSize, uint32_t transposeType,
                                         hostcore::detail::ConfusionTransposeTilingOut tiling);
inline void GetConfusionTransposeTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                            uint32_t typeSize, uint32_t transposeType,
                                            hostcore::detail::ConfusionTransposeTilingOut tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, transposeType, tiling);
}
inline void GetConfusionTransposeOnlyTilingInfo(
    const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
    hostcore::detail::ConfusionTransposeTilingOut tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, 7, tiling);
}
inline void GetTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                      uint32_t /*transposeType*/, uint32_t& maxValue,
                                      uint32_t& minValue) {
  hostcore::detail::staging_scratch_range("GetTransposeMaxMinTmpSize", srcShape, maxValue,
                                          minValue);
}
inline void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                               uint32_t transposeType, uint32_t& maxValue,
                                               uint32_t& minValue) {
  GetTransposeMaxMinTmpSize(srcShape, typeSize, transposeType, maxValue, minValue);
}

// The forms that return one of the two bounds, and take the same arguments before them.
#define HOSTCORE_ONE_BOUND(Name, Bound, index)                        \
  template <class... Arguments>                                       \
  uint32_t Get##Name##Bound##TmpSize(const Arguments&... arguments) { \
    uint32_t range[2] = {};                                           \
    Get##Name##MaxMinTmpSize(arguments..., range[0], range[1]);       \
    return range[index];                                              \
  }
#define HOSTCORE_BOTH_BOUNDS(Name) HOSTCORE_ONE_BOUND(Name, Max, 0) HOSTCORE_ONE_BOUND(Name, Min, 1)
HOSTCORE_BOTH_BOUNDS(AscendAntiQuant)
HOSTCORE_BOTH_BOUNDS(DropOut)
HOSTCORE_BOTH_BOUNDS(SelectWithBytesMask)
HOSTCORE_BOTH_BOUNDS(Select)
#undef HOSTCORE_BOTH_BOUNDS
#undef HOSTCORE_ONE_BOUND

}  // namespace AscendC
