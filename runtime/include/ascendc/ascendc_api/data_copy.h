#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/copy.h"
#include "hostcore/detail/lacking.h"

namespace AscendC {

// The constructors have exact arities, so that bare braces choose between the two kinds of struct.

// Lengths and gaps are 32-byte blocks, except as DataCopyPad says. A gap runs from the end of one
// burst to the start of the next.
struct DataCopyParams {
  constexpr DataCopyParams() = default;
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t sourceGap,
                           uint16_t destinationGap)
      : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
};

struct DataCopyExtParams {
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, uint32_t sourceGap,
                              uint32_t destinationGap, uint32_t reserved)
      : blockCount(count),
        blockLen(length),
        srcStride(sourceGap),
        dstStride(destinationGap),
        rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

// Paddings count elements.
template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool usesValue, uint8_t left, uint8_t right, T value)
      : isPad(usesValue), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = 0;
};

// The second is the 950's, and packs the bursts in UB.
enum class PaddingMode : uint8_t { Normal, Compact };

// paddingValue holds the element's bits.
struct DataCopyPadParams {
  constexpr DataCopyPadParams() = default;
  constexpr DataCopyPadParams(bool usesValue, uint8_t left, uint8_t right, uint64_t value)
      : isPad(usesValue), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  uint64_t paddingValue = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

// Kernels that work on the device move a group of 32 int4b_t, half a block, with a count of 32. So
// that much of a block counts as a whole one.
template <class T>
constexpr std::uint64_t copied_bytes(std::uint64_t count) {
  return tensor_bytes<T>(dtype_of<T> == DType::Int4 && count % 64 == 32 ? count + 32 : count);
}

template <class Params>
constexpr Bursts bursts_of(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <class Params>
Padding padding_of(const Params& params) {
  return {params.isPad, params.leftPadding, params.rightPadding, scalar_bits(params.paddingValue)};
}

template <class T>
void issue_bursts(const Unit& direction, const AscendC::LocalTensor<T>& local,
                  const AscendC::GlobalTensor<T>& global, CopyForm form, const Bursts& bursts,
                  const Padding& padding, Site site) {
  issue(GmCopy{
      {&direction, site}, local.place(), global.place(), 0, form, dtype_of<T>, &bursts, &padding});
}

}  // namespace hostcore::detail

namespace AscendC {

// A count that is not whole 32-byte blocks is rounded down.
template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count,
              HOSTCORE_SITE) {
  hc::issue(hc::GmCopy{{&hc::copy_in_unit, site},
                       dst.place(),
                       src.place(),
                       hc::copied_bytes<T>(count),
                       hc::CopyForm::Counted,
                       hostcore::dtype_of<T>,
                       nullptr,
                       nullptr});
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
              HOSTCORE_SITE) {
  hc::issue(hc::GmCopy{{&hc::copy_out_unit, site},
                       src.place(),
                       dst.place(),
                       hc::copied_bytes<T>(count),
                       hc::CopyForm::Counted,
                       hostcore::dtype_of<T>,
                       nullptr,
                       nullptr});
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) {
  hc::issue(hc::LocalCopy{
      {&hc::local_copy_unit, site}, dst.place(), src.place(), hc::copied_bytes<T>(count), nullptr});
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              HOSTCORE_SITE) {
  hc::issue_bursts(hc::copy_in_unit, dst, src, hc::CopyForm::Strided, hc::bursts_of(params), {},
                   site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              HOSTCORE_SITE) {
  hc::issue_bursts(hc::copy_out_unit, src, dst, hc::CopyForm::Strided, hc::bursts_of(params), {},
                   site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              HOSTCORE_SITE) {
  const hc::Bursts bursts = hc::bursts_of(params);
  hc::issue(hc::LocalCopy{{&hc::local_copy_unit, site}, dst.place(), src.place(), 0, &bursts});
}

// In DataCopyPad, blockLen and the gap on the GM side are bytes. Each burst takes whole blocks in
// UB.
template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& params, const DataCopyPadExtParams<T>& padding,
                 HOSTCORE_SITE) {
  if constexpr (mode == PaddingMode::Compact) hc::lack("PaddingMode::Compact", site);
  hc::issue_bursts(hc::copy_in_unit, dst, src, hc::CopyForm::Padded, hc::bursts_of(params),
                   hc::padding_of(padding), site);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& params, const DataCopyPadParams& padding, HOSTCORE_SITE) {
  hc::issue_bursts(hc::copy_in_unit, dst, src, hc::CopyForm::Padded, hc::bursts_of(params),
                   hc::padding_of(padding), site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& params, HOSTCORE_SITE) {
  if constexpr (mode == PaddingMode::Compact) hc::lack("PaddingMode::Compact", site);
  hc::issue_bursts(hc::copy_out_unit, src, dst, hc::CopyForm::Padded, hc::bursts_of(params), {},
                   site);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& params, HOSTCORE_SITE) {
  hc::issue_bursts(hc::copy_out_unit, src, dst, hc::CopyForm::Padded, hc::bursts_of(params), {},
                   site);
}

}  // namespace AscendC
