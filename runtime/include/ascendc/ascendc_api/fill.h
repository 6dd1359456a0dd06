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

// The newer name of InitGlobalMemory.
template <class T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, hc::Scalar<T> value, HOSTCORE_SITE) {
  InitGlobalMemory(dst, count, value, site);
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, hc::Scalar<T> first, hc::Scalar<T> step,
                      int32_t count, HOSTCORE_SITE) {
  hc::issue(hc::Progression{{&hc::progression_unit, site},
                            "ArithProgression",
                            dst.place(),
                            hostcore::dtype_of<T>,
                            hc::scalar_bits(first),
                            hc::scalar_bits(step),
                            static_cast<uint32_t>(count),
                            nullptr});
}

template <class T>
void Arange(const LocalTensor<T>& dst, hc::Scalar<T> first, hc::Scalar<T> step, int32_t count,
            HOSTCORE_SITE) {
  ArithProgression(dst, first, step, count, site);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, hc::Scalar<T> first, uint32_t count, HOSTCORE_SITE) {
  hc::issue(hc::Progression{{&hc::progression_unit, site},
                            "CreateVecIndex",
                            dst.place(),
                            hostcore::dtype_of<T>,
                            hc::scalar_bits(first),
                            hc::scalar_bits<T>(1),
                            count,
                            nullptr});
}

// Lanes that the mask leaves out use up their numbers too.
template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, hc::Scalar<T> first, hc::Mask mask,
                    int64_t repeatTimes, uint16_t dstBlkStride, uint8_t dstRepStride,
                    HOSTCORE_SITE) {
  const hc::Repeats repeats{mask, repeatTimes, {dstBlkStride, dstRepStride}, {}, {}};
  hc::issue(hc::Progression{{&hc::progression_unit, site},
                            "CreateVecIndex",
                            dst.place(),
                            hostcore::dtype_of<T>,
                            hc::scalar_bits(first),
                            hc::scalar_bits<T>(1),
                            0,
                            &repeats});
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
