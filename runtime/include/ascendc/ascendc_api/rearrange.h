#pragma once

#include "ascendc_api/reshape.h"
#include "ascendc_api/sort.h"
#include "ascendc_api/tensor.h"
#include "hostcore/detail/rearrange.h"

// The constructors here take wide integers, so that braces accept whatever a kernel has.
namespace AscendC {

// Offsets and the base are bytes. The bound on them is UB, not the tensor.
template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, uint32_t count,
            HOSTCORE_SITE) {
  hc::move_indexed(
      {hostcore::dtype_of<T>, false, dst.place(), src.place(), srcOffset.place(), srcBaseAddr},
      count, nullptr, site);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, hc::Mask mask,
            int64_t repeatTimes, uint16_t dstRepStride, HOSTCORE_SITE) {
  const hc::Repeats repeats{mask, repeatTimes, {1, dstRepStride}, {}, {}};
  hc::move_indexed(
      {hostcore::dtype_of<T>, false, dst.place(), src.place(), srcOffset.place(), srcBaseAddr}, 0,
      &repeats, site);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, uint32_t count,
             HOSTCORE_SITE) {
  hc::move_indexed(
      {hostcore::dtype_of<T>, true, src.place(), dst.place(), dstOffset.place(), dstBaseAddr},
      count, nullptr, site);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, hc::Mask mask,
             int64_t repeatTimes, uint8_t srcRepStride, HOSTCORE_SITE) {
  const hc::Repeats repeats{mask, repeatTimes, {1, srcRepStride}, {}, {}};
  hc::move_indexed(
      {hostcore::dtype_of<T>, true, src.place(), dst.place(), dstOffset.place(), dstBaseAddr}, 0,
      &repeats, site);
}

struct GatherRepeatParams {
  constexpr GatherRepeatParams() = default;
  constexpr GatherRepeatParams(int64_t dstBlock, int64_t dstRepeat)
      : dstBlkStride(static_cast<uint8_t>(dstBlock)),
        dstRepStride(static_cast<uint16_t>(dstRepeat)) {}

  uint8_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

// Each repeat takes eight whole blocks, from eight byte offsets.
template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offset, int64_t repeatTimes,
             const GatherRepeatParams& params, HOSTCORE_SITE) {
  hc::gather_blocks(hostcore::dtype_of<T>, dst.place(), src.place(), offset.place(), repeatTimes,
                    {params.dstBlkStride, params.dstRepStride}, site);
}

// The two versions are the same instruction on different chips.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(int64_t src0Block, int64_t repeats, int64_t src0Repeat,
                             int64_t src1Repeat)
      : src0BlockStride(static_cast<uint8_t>(src0Block)),
        repeatTimes(static_cast<uint16_t>(repeats)),
        src0RepeatStride(static_cast<uint16_t>(src0Repeat)),
        src1RepeatStride(static_cast<uint8_t>(src1Repeat)) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

// Packs the elements whose bit is set. `mask` is the lanes in each repeat, but only in reduceMode.
template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                const GatherMaskParams& params, uint64_t& rsvdCnt, HOSTCORE_SITE) {
  rsvdCnt = hc::gather_mask(
      {hostcore::dtype_of<T>, dst.place(), src0.place(), &src1Pattern.place(), 0, reduceMode, mask,
       params.repeatTimes, hc::Strides{params.src0BlockStride, params.src0RepeatStride},
       params.src1RepeatStride},
      site);
}

// Pattern 1 keeps the even lanes, 2 the odd, 3 to 6 lane 0 to 3 of each four, and 7 all.
template <class T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt,
                HOSTCORE_SITE) {
  rsvdCnt = hc::gather_mask(
      {hostcore::dtype_of<T>, dst.place(), src0.place(), nullptr, src1Pattern, reduceMode, mask,
       params.repeatTimes, hc::Strides{params.src0BlockStride, params.src0RepeatStride}, 0},
      site);
}

inline int64_t GetGatherMaskRemainCount(HOSTCORE_SITE) {
  return static_cast<int64_t>(hc::last_gather_mask_count(site));
}

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(int64_t dstBlock, int64_t dstRepeat)
      : dstBlkStride(static_cast<uint16_t>(dstBlock)),
        dstRepStride(static_cast<uint16_t>(dstRepeat)) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

// Each repeat reads the next eight elements and fills a block with each.
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
          const BrcbRepeatParams& params, HOSTCORE_SITE) {
  hc::broadcast_blocks(hostcore::dtype_of<T>, dst.place(), src.place(), repeatTimes,
                       {params.dstBlkStride, params.dstRepStride}, site);
}

// One 16 x 16 matrix of 16-bit elements.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, HOSTCORE_SITE) {
  if (sizeof(T) != 2) {
    hc::fail(hostcore::FaultId::Unsupported, site, "a 16 x 16 Transpose takes 16-bit elements");
  }
  hc::transpose(hostcore::dtype_of<T>, dst.place(), src.place(), nullptr, 1, 16, 16, site);
}

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(int64_t n, int64_t c, int64_t h, int64_t w, TransposeType type)
      : nSize(static_cast<uint16_t>(n)),
        cSize(static_cast<uint16_t>(c)),
        hSize(static_cast<uint16_t>(h)),
        wSize(static_cast<uint16_t>(w)),
        transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};
using VtransposeParams = TransposeParamsExt;

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& params,
               HOSTCORE_SITE) {
  if (params.transposeType < TransposeType::TRANSPOSE_ND2ND_B16) {
    hc::fail(hostcore::FaultId::ParameterRange, site,
             "Transpose's transposeType is not set to one of its three");
  }
  if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src, site);
  const uint32_t pixels = uint32_t{params.hSize} * params.wSize;
  const bool from_planes = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
  hc::transpose(hostcore::dtype_of<T>, dst.place(), src.place(), &sharedTmpBuffer.place(),
                params.nSize, from_planes ? params.cSize : pixels,
                from_planes ? pixels : params.cSize, site);
}

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = hc::BlockLists::kLength;

// The halves matter only to 8-bit elements. A lone repeat is already moved on by the strides.
struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, int64_t repeats, int64_t dstRepeat,
                                 int64_t srcRepeat)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(static_cast<uint8_t>(repeats)),
        dstRepStride(static_cast<uint16_t>(dstRepeat)),
        srcRepStride(static_cast<uint16_t>(srcRepeat)) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <class T>
Local listed_block(const AscendC::LocalTensor<T>* list, int index, Site /*site*/) {
  return list[index].place();
}
inline Local listed_block(const std::uint64_t* list, int index, Site site) {
  return tensor_at(reinterpret_cast<const void*>(list[index]), site);
}
template <class Address>
Local listed_block(const AscendC::LocalTensor<Address>& list, int index, Site site) {
  const std::uint64_t address = list.GetValue(index, site);
  return listed_block(&address, 0, site);
}

template <class List>
void transpose_listed(DType type, const List& dst, const List& src,
                      const AscendC::TransDataTo5HDParams& params, Site site) {
  BlockLists lists{{},
                   {},
                   params.dstHighHalf,
                   params.srcHighHalf,
                   params.repeatTimes,
                   params.dstRepStride,
                   params.srcRepStride};
  for (int i = 0; i < BlockLists::kLength; ++i) {
    lists.dst[i] = listed_block(dst, i, site);
    lists.src[i] = listed_block(src, i, site);
  }
  transpose_blocks(type, lists, site);
}

}  // namespace hostcore::detail

namespace AscendC {

// Each list names sixteen blocks: as tensors, or as addresses from GetPhyAddr.
template <class T>
void TransDataTo5HD(const LocalTensor<T>* dstList, const LocalTensor<T>* srcList,
                    const TransDataTo5HDParams& params, HOSTCORE_SITE) {
  hc::transpose_listed(hostcore::dtype_of<T>, dstList, srcList, params, site);
}

template <class T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                    const TransDataTo5HDParams& params, HOSTCORE_SITE) {
  hc::transpose_listed(hostcore::dtype_of<T>, dstList, srcList, params, site);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dstList, const LocalTensor<uint64_t>& srcList,
                    const TransDataTo5HDParams& params, HOSTCORE_SITE) {
  hc::transpose_listed(hostcore::dtype_of<T>, dstList, srcList, params, site);
}

}  // namespace AscendC
