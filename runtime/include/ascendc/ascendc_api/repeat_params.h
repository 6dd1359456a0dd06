#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/vector_shape.h"

namespace AscendC {

inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

// Strides are start to start, in 32-byte blocks. blockNumber and the two modes are reserved.
// halfBlock is too: CastDeq takes its own as a template argument.
struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat,
                              uint8_t srcRepeat, bool usesHalfBlock = false)
      : dstBlkStride(dstBlock),
        srcBlkStride(srcBlock),
        dstRepStride(dstRepeat),
        srcRepStride(srcRepeat),
        halfBlock(usesHalfBlock) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block,
                               uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat)
      : dstBlkStride(dstBlock),
        src0BlkStride(src0Block),
        src1BlkStride(src1Block),
        dstRepStride(dstRepeat),
        src0RepStride(src0Repeat),
        src1RepStride(src1Repeat) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

// The first two are block strides, and the others repeat strides.
struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat,
                             uint16_t srcRepeat)
      : dstStride(dstBlock),
        srcStride(srcBlock),
        dstRepeatSize(dstRepeat),
        srcRepeatSize(srcRepeat) {}

  uint16_t dstStride = DEFAULT_BLK_STRIDE;
  uint16_t srcStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

}  // namespace AscendC

namespace hostcore::detail {

constexpr Repeats repeats_of(Mask mask, bool is_set_mask, std::int64_t times,
                             const AscendC::UnaryRepeatParams& params) {
  const Strides src{params.srcBlkStride, params.srcRepStride};
  return {
      mask.or_register(is_set_mask), times, {params.dstBlkStride, params.dstRepStride}, src, src};
}

constexpr Repeats repeats_of(Mask mask, bool is_set_mask, std::int64_t times,
                             const AscendC::BinaryRepeatParams& params) {
  return {mask.or_register(is_set_mask),
          times,
          {params.dstBlkStride, params.dstRepStride},
          {params.src0BlkStride, params.src0RepStride},
          {params.src1BlkStride, params.src1RepStride}};
}

}  // namespace hostcore::detail
