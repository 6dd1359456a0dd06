#pragma once

#include "tiling/shape_tiling.h"

// The host side of the norms beyond RmsNorm and LayerNorm. As in shape_tiling.h, the sizes are
// hostcore's own, and a shape that makes no sense throws InputError or gives false.
namespace AscendC {

// The shape is [N, C, H, W].
HOSTCORE_API void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                            bool isReuseSource, uint32_t groupNum,
                                            uint32_t& maxValue, uint32_t& minValue);
HOSTCORE_API void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                           uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                                           hostcore::detail::GroupNormTilingOut tiling);

// Shapes are [B, S, H]: as stored, and without padding.
HOSTCORE_API bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape,
                                            const ge::Shape& originSrcShape, uint32_t typeSize,
                                            bool isReuseSource, uint32_t& maxValue,
                                            uint32_t& minValue, bool isBasicBlock = false);
HOSTCORE_API bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape,
                                           const ge::Shape& originSrcShape,
                                           uint32_t stackBufferSize, uint32_t typeSize,
                                           bool isReuseSource,
                                           hostcore::detail::BatchNormTilingOut tiling,
                                           bool isBasicBlock = false);
HOSTCORE_API bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                           bool isReuseSource, bool isBasicBlock,
                                           uint32_t& maxValue, uint32_t& minValue);
HOSTCORE_API bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                        uint32_t stackBufferSize, uint32_t typeSize,
                                        bool isReuseSource, bool isBasicBlock,
                                        hostcore::detail::DeepNormTilingOut tiling);

// For the form of LayerNorm that gives rstd, and for Normalize. The shape is [A, R].
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                      bool isReuseSource, bool /*isComputeRstd*/,
                                      bool /*isOnlyOutput*/, uint32_t& maxValue,
                                      uint32_t& minValue) {
  GetLayerNormMaxMinTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSizeU*/,
                                      uint32_t typeSizeT, bool isReuseSource,
                                      bool /*isComputeRstd*/, bool /*isOnlyOutput*/,
                                      uint32_t& maxValue, uint32_t& minValue) {
  GetLayerNormMaxMinTmpSize(srcShape, typeSizeT, isReuseSource, maxValue, minValue);
}
HOSTCORE_API void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                           uint32_t typeSize, bool isReuseSource,
                                           bool isComputeRstd,
                                           hostcore::detail::LayerNormSeparateTilingOut tiling);

// The shape is as for LayerNorm.
HOSTCORE_API void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                                bool isReuseSource, uint32_t& maxValue,
                                                uint32_t& minValue);
HOSTCORE_API void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                               uint32_t typeSize, bool isReuseSource,
                                               hostcore::detail::LayerNormGradTilingOut tiling);
HOSTCORE_API void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                                    bool isReuseSource, uint32_t& maxValue,
                                                    uint32_t& minValue);
HOSTCORE_API void GetLayerNormGradBetaNDTilingInfo(
    const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize, bool isReuseSource,
    hostcore::detail::LayerNormGradBetaTilingOut tiling);

// The shapes are [rnLength, abLength] and [abLength].
HOSTCORE_API void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeT,
                                                uint32_t typeSizeU, bool isReuseSource,
                                                bool isInplace, uint32_t& maxValue,
                                                uint32_t& minValue);
HOSTCORE_API void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                                  bool isReuseSource, uint32_t& maxValue,
                                                  uint32_t& minValue);

}  // namespace AscendC
