#pragma once

#include <cstdint>

#include "hostcore/export.h"
#include "hostcore/shape_tilings.h"
#include "hostcore/tensor_shape.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// The host side of the high-level calls that work on shapes.
//
// The device's scratch sizes are not published, so these are hostcore's own: modest, in whole
// blocks, and not for use on the device. A shape or element size that makes no sense throws
// InputError, or gives false where the function returns bool.

namespace optiling {
#define HOSTCORE_HOST_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define HOSTCORE_HOST_TILING(Name) \
  BEGIN_TILING_DATA_DEF(Name)      \
  HOSTCORE_FIELDS_##Name(HOSTCORE_HOST_FIELD) END_TILING_DATA_DEF
HOSTCORE_SHAPE_TILINGS(HOSTCORE_HOST_TILING)
#undef HOSTCORE_HOST_TILING
#undef HOSTCORE_HOST_FIELD
}  // namespace optiling

namespace hostcore {
namespace detail {

// A tiling function's result, in either of its two forms.
template <class Plain, class Host>
class TilingOut {
 public:
  TilingOut(Plain& plain) : target_(&plain) {}
  TilingOut(Host& host) : target_(&host) {}
  void set(const Plain& value) const {
    static_assert(sizeof(Plain) == sizeof(Host), "the two forms have one layout");
    std::memcpy(target_, &value, sizeof(value));
  }

 private:
  void* target_;
};

#define HOSTCORE_TILING_OUT(Name) \
  using Name##Out = TilingOut<AscendC::tiling::Name, optiling::Name>;
HOSTCORE_SHAPE_TILINGS(HOSTCORE_TILING_OUT)
#undef HOSTCORE_TILING_OUT

// For a call that works through a matrix a row at a time: from one row to all of them.
HOSTCORE_API void row_scratch_range(const char* api, const ge::Shape& shape, std::uint32_t& most,
                                    std::uint32_t& least);
// For one that only moves data: from one repeat to sixteen.
HOSTCORE_API void staging_scratch_range(const char* api, const ge::Shape& shape,
                                        std::uint32_t& most, std::uint32_t& least);

}  // namespace detail
}  // namespace hostcore

namespace AscendC {

HOSTCORE_API uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                           bool isReuseSource);
HOSTCORE_API uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                           bool isReuseSource);
HOSTCORE_API void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                    uint32_t localWorkSpaceSize,
                                    hostcore::detail::SoftMaxTilingOut tiling);

// Shapes are [B, S, H]. The first has H as it is stored, and the second without its padding.
HOSTCORE_API bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                          uint32_t& maxValue, uint32_t& minValue,
                                          bool isBasicBlock = false);
HOSTCORE_API bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                       uint32_t stackBufferSize, uint32_t typeSize,
                                       hostcore::detail::RmsNormTilingOut tiling,
                                       bool isBasicBlock = false);

// The shape is [B, S, H], or [B, S, H as stored, H without its padding].
HOSTCORE_API void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                            bool isReuseSource, uint32_t& maxValue,
                                            uint32_t& minValue);
HOSTCORE_API void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                           uint32_t typeSize, bool isReuseSource,
                                           hostcore::detail::LayerNormTilingOut tiling);
static constexpr auto& GetLayerNormNDTillingInfo = GetLayerNormNDTilingInfo;

HOSTCORE_API void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                            const ge::Shape& srcShape, const ge::Shape& dstShape,
                                            uint32_t typeSize, bool isReuseSource,
                                            uint32_t& maxValue, uint32_t& minValue);

HOSTCORE_API void GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                      uint32_t& maxValue, uint32_t& minValue);
HOSTCORE_API void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape,
                                uint32_t stackBufferSize, uint32_t typeSize,
                                hostcore::detail::PadTilingOut tiling);
HOSTCORE_API void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                        const ge::Shape& srcShape, uint32_t typeSize,
                                        uint32_t& maxValue, uint32_t& minValue);
HOSTCORE_API void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                  uint32_t typeSize, hostcore::detail::UnPadTilingOut tiling);

HOSTCORE_API void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize,
                                         bool isLastAxis, bool isReuseSource, uint32_t& maxValue,
                                         uint32_t& minValue);
HOSTCORE_API void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool isReuseSource,
                                      uint32_t& maxValue, uint32_t& minValue);
HOSTCORE_API void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize,
                                       bool isReuseSource, uint32_t& maxValue, uint32_t& minValue);

// The type is a ge::DataType. Rows are worked on as floats, whatever it is.
#define HOSTCORE_REDUCE_SCRATCH(Name)                                                    \
  template <class DataType>                                                              \
  void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, DataType, ReducePattern,      \
                                bool /*isSrcInnerPad*/, bool /*isReuseSource*/,          \
                                uint32_t& maxValue, uint32_t& minValue) {                \
    hostcore::detail::row_scratch_range("Get" #Name "MaxMinTmpSize", srcShape, maxValue, \
                                        minValue);                                       \
  }
HOSTCORE_REDUCE_SCRATCH(ReduceSum)
HOSTCORE_REDUCE_SCRATCH(ReduceMax)
HOSTCORE_REDUCE_SCRATCH(ReduceMin)
HOSTCORE_REDUCE_SCRATCH(ReduceMean)
HOSTCORE_REDUCE_SCRATCH(ReduceProd)
HOSTCORE_REDUCE_SCRATCH(ReduceAny)
HOSTCORE_REDUCE_SCRATCH(ReduceAll)
#undef HOSTCORE_REDUCE_SCRATCH

// Both hold that many records in the chip's format. Concat needs none where those are pairs.
HOSTCORE_API uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                     uint32_t elemCount, uint32_t dataTypeSize);
HOSTCORE_API uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                       uint32_t elemCount, uint32_t dataTypeSize);

HOSTCORE_API bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                       int32_t inner, int32_t outter, bool isReuseSource,
                                       bool isInitIndex, TopKMode mode, bool isLargest,
                                       uint32_t dataTypeSize, uint32_t& maxValue,
                                       uint32_t& minValue);
HOSTCORE_API bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                                 int32_t outter, int32_t k, uint32_t dataTypeSize, bool isInitIndex,
                                 TopKMode mode, bool isLargest,
                                 hostcore::detail::TopkTilingOut tiling);

// The newer forms. The first is for the chip in use, and its type is a ge::DataType.
HOSTCORE_API bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource,
                                       bool isInitIndex, TopKMode mode, bool isLargest,
                                       int dataType, const TopKConfig& config, uint32_t& maxValue,
                                       uint32_t& minValue);
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                           int32_t outter, int32_t k, uint32_t dataTypeSize, bool isInitIndex,
                           TopKMode mode, bool isLargest, const TopKConfig& /*config*/,
                           hostcore::detail::TopkTilingOut tiling) {
  return TopKTilingFunc(platform, inner, outter, k, dataTypeSize, isInitIndex, mode, isLargest,
                        tiling);
}

}  // namespace AscendC
