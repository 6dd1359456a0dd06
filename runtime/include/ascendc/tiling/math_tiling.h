#pragma once

#include <cstdint>

#include "hostcore/ceil_tiling.h"
#include "hostcore/detail/math_calls.h"
#include "hostcore/tensor_shape.h"

namespace hostcore {
namespace detail {

// Scratch for `copies` tensors of the shape: at least a repeat of each. Throws InputError for a
// shape of unknown size, or elements that are not of 2 or 4 bytes.
HOSTCORE_API void math_scratch_range(const char* api, std::uint32_t copies, const ge::Shape& shape,
                                     std::uint32_t element_bytes, std::uint32_t& most,
                                     std::uint32_t& least);

}  // namespace detail
}  // namespace hostcore

// Scratch sizes of the element-wise high-level calls, in bytes. The vendor publishes none but
// Ceil's. So these ask for little, from one repeat to one tensor's worth or nothing, and a tiling
// that fits the device fits here. They do not size scratch for the device.
namespace AscendC {

#define HOSTCORE_SCRATCH_FACTOR(Name, copies)                                                 \
  inline void Get##Name##TmpBufferFactorSize(                                                 \
      std::uint32_t /*typeSize*/, std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf) { \
    maxLiveNodeCount = copies;                                                                \
    extraBuf = 0;                                                                             \
  }

#define HOSTCORE_SCRATCH_SIZES(Name, copies)                                                     \
  HOSTCORE_SCRATCH_FACTOR(Name, copies)                                                          \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize,        \
                                       bool /*isReuseSource*/, std::uint32_t& maxValue,          \
                                       std::uint32_t& minValue) {                                \
    hostcore::detail::math_scratch_range(#Name, copies, srcShape, typeSize, maxValue, minValue); \
  }

#define HOSTCORE_WITHOUT_REUSE_FLAG(Name)                                                  \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize,  \
                                       std::uint32_t& maxValue, std::uint32_t& minValue) { \
    Get##Name##MaxMinTmpSize(srcShape, typeSize, false, maxValue, minValue);               \
  }

#define HOSTCORE_SIZES_OF_ROW(Name, form, loops, tensors, ...) HOSTCORE_SCRATCH_SIZES(Name, tensors)

HOSTCORE_MATH_CALLS(HOSTCORE_SIZES_OF_ROW)
HOSTCORE_SCRATCH_SIZES(Swish, 0)
HOSTCORE_SCRATCH_SIZES(Clamp, 1)
HOSTCORE_SCRATCH_SIZES(ClampMax, 1)
HOSTCORE_SCRATCH_SIZES(ClampMin, 1)
HOSTCORE_SCRATCH_SIZES(Axpy, 1)
HOSTCORE_SCRATCH_SIZES(Exp, 1)
HOSTCORE_SCRATCH_SIZES(SwiGLU, 1)
HOSTCORE_SCRATCH_SIZES(ReduceXorSum, 1)
HOSTCORE_WITHOUT_REUSE_FLAG(Gelu)
HOSTCORE_WITHOUT_REUSE_FLAG(FasterGelu)
HOSTCORE_WITHOUT_REUSE_FLAG(FasterGeluV2)
HOSTCORE_WITHOUT_REUSE_FLAG(SwiGLU)
HOSTCORE_SCRATCH_FACTOR(Power, 1)

#undef HOSTCORE_SCRATCH_FACTOR
#undef HOSTCORE_SCRATCH_SIZES
#undef HOSTCORE_SIZES_OF_ROW
#undef HOSTCORE_WITHOUT_REUSE_FLAG

inline std::uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize) {
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return most;
}

inline std::uint32_t GetGeluMinTmpSize(const ge::Shape& srcShape, std::uint32_t typeSize) {
  std::uint32_t most = 0;
  std::uint32_t least = 0;
  GetGeluMaxMinTmpSize(srcShape, typeSize, most, least);
  return least;
}

// A scalar operand has a shape of one element.
inline void GetPowerMaxMinTmpSize(const ge::Shape& baseShape, const ge::Shape& exponentShape,
                                  bool /*typeIsInt*/, std::uint32_t typeSize,
                                  bool /*isReuseSource*/, std::uint32_t& maxValue,
                                  std::uint32_t& minValue) {
  hostcore::detail::math_scratch_range("Power", 1,
                                       baseShape.GetShapeSize() == 1 ? exponentShape : baseShape,
                                       typeSize, maxValue, minValue);
}

inline void GetPowerTmpBufferFactorSize(bool /*baseIsTensor*/, bool /*expIsTensor*/,
                                        bool /*typeIsInt*/, std::uint32_t typeSize,
                                        std::uint32_t& maxLiveNodeCount, std::uint32_t& extraBuf) {
  GetPowerTmpBufferFactorSize(typeSize, maxLiveNodeCount, extraBuf);
}

inline void GetArithProgressionMaxMinTmpSize(std::uint32_t& maxValue, std::uint32_t& minValue) {
  maxValue = minValue = 0;
}

}  // namespace AscendC
