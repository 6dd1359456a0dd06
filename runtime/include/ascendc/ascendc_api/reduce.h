#pragma once

#include "ascendc_api/normalize.h"
#include "ascendc_api/reduce_axis.h"
#include "ascendc_api/tensor.h"
#include "hostcore/detail/reduce.h"

namespace hostcore::detail {

// A reduction's repeats. Its dst stride counts one repeat's results.
constexpr Repeats reduce_repeats_of(Mask mask, bool is_set_mask, std::int64_t times,
                                    std::int64_t dst_repeat, std::int64_t src_block,
                                    std::int64_t src_repeat) {
  const Strides src{static_cast<std::uint16_t>(src_block), static_cast<std::uint16_t>(src_repeat)};
  return {
      mask.or_register(is_set_mask), times, {1, static_cast<std::uint16_t>(dst_repeat)}, src, src};
}

}  // namespace hostcore::detail

// The basic reductions, for half and float. An index is stored as raw integer bits.
namespace AscendC {

enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX
};

#define HOSTCORE_REDUCE_GROUPS(api, fold, group, output)                                      \
  hc::reduce_groups(api, hostcore::dtype_of<T>, hc::Fold::fold, hc::FoldGroup::group, output, \
                    dst.place(), src.place(),                                                 \
                    hc::reduce_repeats_of(mask, isSetMask, repeatTimes, dstRepStride,         \
                                          srcBlkStride, srcRepStride),                        \
                    site)

// One result for each repeat. The mask comes before repeatTimes.
template <class T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Mask mask,
                    int64_t repeatTimes, int64_t dstRepStride, int64_t srcBlkStride,
                    int64_t srcRepStride, HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("WholeReduceSum", Sum, Repeat, hc::FoldOutput::Value);
}

template <class T, bool isSetMask = true>
void WholeReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Mask mask,
                    int64_t repeatTimes, int64_t dstRepStride, int64_t srcBlkStride,
                    int64_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,
                    HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("WholeReduceMax", Max, Repeat, static_cast<hc::FoldOutput>(order));
}

template <class T, bool isSetMask = true>
void WholeReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Mask mask,
                    int64_t repeatTimes, int64_t dstRepStride, int64_t srcBlkStride,
                    int64_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,
                    HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("WholeReduceMin", Min, Repeat, static_cast<hc::FoldOutput>(order));
}

// In the rest, repeatTimes comes before the mask. A repeat's one result has no block stride.
template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                     hc::Mask mask, int64_t /*dstBlkStride*/, int64_t srcBlkStride,
                     int64_t dstRepStride, int64_t srcRepStride, HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("RepeatReduceSum", Sum, Repeat, hc::FoldOutput::Value);
}

template <class T, bool isSetMask = true>
void BlockReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                    hc::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("BlockReduceSum", Sum, Block, hc::FoldOutput::Value);
}

template <class T, bool isSetMask = true>
void BlockReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                    hc::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("BlockReduceMax", Max, Block, hc::FoldOutput::Value);
}

template <class T, bool isSetMask = true>
void BlockReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                    hc::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                    HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("BlockReduceMin", Min, Block, hc::FoldOutput::Value);
}

template <class T, bool isSetMask = true>
void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                   hc::Mask mask, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
                   HOSTCORE_SITE) {
  HOSTCORE_REDUCE_GROUPS("PairReduceSum", Sum, Pair, hc::FoldOutput::Value);
}

#undef HOSTCORE_REDUCE_GROUPS

// One result in all. Any of the three tensors may be the same, and repeatTimes may exceed 255.
template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count, HOSTCORE_SITE) {
  hc::reduce_count(
      {hostcore::dtype_of<T>, hc::Fold::Sum, false, dst.place(), src.place(), work.place()}, count,
      isSetMask, site);
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               hc::Mask mask, int64_t repeatTimes, int64_t srcRepStride, HOSTCORE_SITE) {
  hc::reduce_repeats(
      {hostcore::dtype_of<T>, hc::Fold::Sum, false, dst.place(), src.place(), work.place()},
      hc::reduce_repeats_of(mask, true, repeatTimes, 0, 1, srcRepStride), site);
}

// With calIndex, dst[1] receives the extreme's offset from src.
template <class T, bool isSetMask = true>
void ReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count, bool calIndex = false, HOSTCORE_SITE) {
  hc::reduce_count(
      {hostcore::dtype_of<T>, hc::Fold::Max, calIndex, dst.place(), src.place(), work.place()},
      count, isSetMask, site);
}

template <class T>
void ReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               hc::Mask mask, int64_t repeatTimes, int64_t srcRepStride, bool calIndex = false,
               HOSTCORE_SITE) {
  hc::reduce_repeats(
      {hostcore::dtype_of<T>, hc::Fold::Max, calIndex, dst.place(), src.place(), work.place()},
      hc::reduce_repeats_of(mask, true, repeatTimes, 0, 1, srcRepStride), site);
}

template <class T, bool isSetMask = true>
void ReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count, bool calIndex = false, HOSTCORE_SITE) {
  hc::reduce_count(
      {hostcore::dtype_of<T>, hc::Fold::Min, calIndex, dst.place(), src.place(), work.place()},
      count, isSetMask, site);
}

template <class T>
void ReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               hc::Mask mask, int64_t repeatTimes, int64_t srcRepStride, bool calIndex = false,
               HOSTCORE_SITE) {
  hc::reduce_repeats(
      {hostcore::dtype_of<T>, hc::Fold::Min, calIndex, dst.place(), src.place(), work.place()},
      hc::reduce_repeats_of(mask, true, repeatTimes, 0, 1, srcRepStride), site);
}

// The result of the last ReduceSum.
template <class T>
T GetAccVal(HOSTCORE_SITE) {
  return hc::from_scalar_bits<T>(hc::reduce_registers(site).sum);
}

// The extreme that the last WholeReduceMax, WholeReduceMin, ReduceMax or ReduceMin found.
template <class T>
void GetReduceMaxMinCount(T& value, HOSTCORE_SITE) {
  value = hc::from_scalar_bits<T>(hc::reduce_registers(site).extreme);
}

template <class T>
void GetReduceMaxMinCount(T& value, T& index, HOSTCORE_SITE) {
  GetReduceMaxMinCount(value, site);
  index = hc::from_scalar_bits<T>(hc::reduce_registers(site).index);
}

// The newer names of those two.
template <class T>
T GetReduceRepeatSumSpr(HOSTCORE_SITE) {
  return GetAccVal<T>(site);
}
template <class T>
void GetReduceRepeatMaxMinSpr(T& value, HOSTCORE_SITE) {
  GetReduceMaxMinCount(value, site);
}
template <class T>
void GetReduceRepeatMaxMinSpr(T& value, T& index, HOSTCORE_SITE) {
  GetReduceMaxMinCount(value, index, site);
}

}  // namespace AscendC

// The bits of the last ReduceSum's result.
inline int64_t get_acc_val(HOSTCORE_SITE) { return hostcore::detail::reduce_registers(site).sum; }
