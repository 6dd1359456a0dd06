#pragma once

#include "tiling/shape_tiling.h"

// The host side of the softmax family beyond SoftMax itself. Every one asks for what SoftMax does:
// from one row of floats to all of them. The flags change only the vendor's own sizes.
namespace AscendC {

#define HOSTCORE_SOFTMAX_SIZES(Bound)                                                              \
  inline uint32_t GetSoftMaxFlashV2##Bound##TmpSize(                                               \
      const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t /*dataTypeSize2*/,               \
      bool /*isUpdate*/, bool /*isBasicBlock*/ = false, bool /*isFlashOutputBrc*/ = false) {       \
    return GetSoftMax##Bound##TmpSize(srcShape, dataTypeSize1, false);                             \
  }                                                                                                \
  inline uint32_t GetSoftMaxFlash##Bound##TmpSize(                                                 \
      const ge::Shape& srcShape, uint32_t dataTypeSize, bool /*isUpdate*/, bool isReuseSource) {   \
    return GetSoftMax##Bound##TmpSize(srcShape, dataTypeSize, isReuseSource);                      \
  }                                                                                                \
  inline uint32_t GetSoftMaxGrad##Bound##TmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, \
                                                 bool /*isFront*/, bool isReuseSource) {           \
    return GetSoftMax##Bound##TmpSize(srcShape, dataTypeSize, isReuseSource);                      \
  }                                                                                                \
  inline uint32_t GetLogSoftMax##Bound##TmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize,  \
                                                bool isReuseSource) {                              \
    return GetSoftMax##Bound##TmpSize(srcShape, dataTypeSize, isReuseSource);                      \
  }
HOSTCORE_SOFTMAX_SIZES(Max)
HOSTCORE_SOFTMAX_SIZES(Min)
#undef HOSTCORE_SOFTMAX_SIZES

// The second size is that of sum and max. With isFlashOutputBrc they take one element for each row.
HOSTCORE_API void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize1,
                                           uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                           hostcore::detail::SoftMaxTilingOut tiling, bool isUpdate,
                                           bool isBasicBlock = false,
                                           bool isFlashOutputBrc = false);
HOSTCORE_API void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                       uint32_t localWorkSpaceSize,
                                       hostcore::detail::LogSoftMaxTilingOut tiling);

inline void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                   uint32_t localWorkSpaceSize,
                                   hostcore::detail::SoftMaxTilingOut tiling,
                                   bool /*isUpdate*/ = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                  uint32_t localWorkSpaceSize,
                                  hostcore::detail::SoftMaxTilingOut tiling,
                                  bool /*isFront*/ = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}

// Whether a call on this tiling's shape may be given isBasicBlock.
template <class Tiling>
bool IsBasicBlockInSoftMax(const Tiling& tiling, uint32_t /*dataTypeSize*/ = 2) {
  return hostcore::detail::is_basic_block(tiling.srcM, tiling.srcK);
}

}  // namespace AscendC
