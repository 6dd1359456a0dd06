#pragma once

#include "ascendc_api/issue_lanes.h"

// Calls that fill a tensor: with one value, with a progression, or from another tensor.
namespace AscendC {

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, hc::Scalar<T> value, int32_t count, HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::Duplicate, dst, dst, dst, hc::scalar_bits(value),
                    hc::counted<isSetMask>(count), site);
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, hc::Scalar<T> value, hc::Mask mask, int64_t repeatTimes,
               uint16_t dstBlockStride, uint8_t dstRepeatStride, HOSTCORE_SITE) {
  const hc::Strides strides{dstBlockStride, dstRepeatStride};
  hc::issue_tensors(
      hc::LaneOp::Duplicate, dst, dst, dst, hc::scalar_bits(value),
      hc::Repeats{mask.or_register(isSetMask), repeatTimes, strides, strides, strides}, site);
}

template <class T>
void Fill(const LocalTensor<T>& dst, hc::Scalar<T> value, int32_t count, HOSTCORE_SITE) {
  Duplicate(dst, value, count, site);
}

// In counter mode the mask is the number of elements in each repeat.
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Mask mask, int64_t repeatTimes,
          const CopyRepeatParams& params, HOSTCORE_SITE) {
  const hc::Strides from{params.srcStride, params.srcRepeatSize};
  hc::copy_repeats(hostcore::dtype_of<T>, dst.place(), src.place(),
                   {mask.or_register(isSetMask),
                    repeatTimes,
                    {params.dstStride, params.dstRepeatSize},
                    from,
                    from},
                   site);
}

// Only the 950 has this form.
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::CopyCount, dst, src, src, 0, hc::counted<isSetMask>(count), site);
}

}  // namespace AscendC
