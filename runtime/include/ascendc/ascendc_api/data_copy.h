#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/shaped_copy.h"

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
  // On the 950 a gap is signed.
  using Gap = std::conditional_t<__CCE_AICORE__ == 310, int64_t, uint32_t>;

  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, Gap sourceGap, Gap destinationGap,
                              uint32_t reserved, HOSTCORE_SITE)
      : blockCount(count),
        blockLen(length),
        srcStride(static_cast<uint32_t>(sourceGap)),
        dstStride(static_cast<uint32_t>(destinationGap)),
        rsv(reserved) {
    if (count > 1 && (srcStride != sourceGap || dstStride != destinationGap))
      hc::lack("DataCopyPad with a gap that is negative, or of 2^32 or more", site);
  }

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
  T paddingValue{};
};

// The second is the 950's, and packs the bursts in UB.
enum class PaddingMode : uint8_t { Normal, Compact };

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Strides are bytes, start to start. Loop 1 is the inner one.
struct LoopModeParams {
  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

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

template <int kBuild = __CCE_AICORE__>
void issue_copy(const GmCopy& copy) {
  kBuild == 310 ? issue_in_loops(copy) : issue(copy);
}

template <class T>
void issue_bursts(const Unit& direction, const AscendC::LocalTensor<T>& local,
                  const AscendC::GlobalTensor<T>& global, CopyForm form, const Bursts& bursts,
                  const Padding& padding, Site site) {
  issue_copy(GmCopy{
      {&direction, site}, local.place(), global.place(), 0, form, dtype_of<T>, &bursts, &padding});
}

}  // namespace hostcore::detail

namespace AscendC {

// A count that is not whole 32-byte blocks is rounded down.
template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count,
              HOSTCORE_SITE) {
  hc::issue_copy(hc::GmCopy{{&hc::copy_in_unit, site},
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
  hc::issue_copy(hc::GmCopy{{&hc::copy_out_unit, site},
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
  hc::issue_bursts(mode == PaddingMode::Compact ? hc::compact_in_unit : hc::copy_in_unit, dst, src,
                   hc::CopyForm::Padded, hc::bursts_of(params), hc::padding_of(padding), site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& params, const DataCopyPadParams& padding, HOSTCORE_SITE) {
  hc::issue_bursts(mode == PaddingMode::Compact ? hc::compact_in_unit : hc::copy_in_unit, dst, src,
                   hc::CopyForm::Padded, hc::bursts_of(params), hc::padding_of(padding), site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& params, HOSTCORE_SITE) {
  hc::issue_bursts(mode == PaddingMode::Compact ? hc::compact_out_unit : hc::copy_out_unit, src,
                   dst, hc::CopyForm::Padded, hc::bursts_of(params), {}, site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& params, HOSTCORE_SITE) {
  hc::issue_bursts(mode == PaddingMode::Compact ? hc::compact_out_unit : hc::copy_out_unit, src,
                   dst, hc::CopyForm::Padded, hc::bursts_of(params), {}, site);
}

// Until it is reset, the 950 repeats each copy in that direction between GM and UB.
inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType direction, HOSTCORE_SITE) {
  if (__CCE_AICORE__ != 310)
    hc::fail(hostcore::FaultId::Unsupported, site,
             "SetLoopModePara needs a build for the Ascend 950");
  hc::set_copy_loops(direction == DataCopyMVType::OUT_TO_UB,
                     {{{params.loop1Size, params.loop1SrcStride, params.loop1DstStride},
                       {params.loop2Size, params.loop2SrcStride, params.loop2DstStride}}},
                     site);
}
inline void ResetLoopModePara(DataCopyMVType direction, HOSTCORE_SITE) {
  SetLoopModePara({1, 1}, direction, site);
}

}  // namespace AscendC
