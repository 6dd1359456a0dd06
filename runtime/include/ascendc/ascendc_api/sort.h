#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/sort.h"
#include "kernel_tiling/vector_tiling.h"

// Sorting, for half and float scores. The largest comes first, and equal scores keep their order.
namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

// Lengths count records. validBit is 3, 7 or 15, for the first two, three or four lists.
struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stopsWhenOneEnds,
                         int64_t valid, int64_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stopsWhenOneEnds),
        validBit(static_cast<uint16_t>(valid)),
        repeatTimes(static_cast<uint16_t>(repeats)) {}
  // For a list of lengths in braces.
  constexpr MrgSort4Info(const uint16_t (&&lengths)[MRG_SORT_ELEMENT_LEN], bool stopsWhenOneEnds,
                         int64_t valid, int64_t repeats)
      : MrgSort4Info(&lengths[0], stopsWhenOneEnds, valid, repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

// `outter` rows of `n` elements, `inner` elements from start to start.
struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <class T>
MergedCounts merge_lists(const char* api, RecordFormat format, const AscendC::LocalTensor<T>& dst,
                         const AscendC::MrgSortSrcList<T>& src, const AscendC::MrgSort4Info& info,
                         Site site) {
  return merge_records({api,
                        dtype_of<T>,
                        format,
                        dst.place(),
                        {src.src1.place(), src.src2.place(), src.src3.place(), src.src4.place()},
                        info.elementLengths,
                        info.ifExhaustedSuspension,
                        info.validBit,
                        info.repeatTimes},
                       site);
}

}  // namespace hostcore::detail

namespace AscendC {

// Each repeat makes 32 sorted pairs from 32 scores and 32 indices.
template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
            const LocalTensor<uint32_t>& indices, int64_t repeatTimes, HOSTCORE_SITE) {
  hc::sort_records({"Sort32", hostcore::dtype_of<T>, hc::RecordFormat::Pair, dst.place(),
                    scores.place(), &indices.place(), nullptr, repeatTimes, false},
                   site);
}

// Each further repeat starts after the last by the four lengths together, in dst and every list.
template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params,
             HOSTCORE_SITE) {
  hc::merge_lists("MrgSort", hc::RecordFormat::Pair, dst, src, params, site);
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
             const uint16_t elementCountList[MRG_SORT_ELEMENT_LEN],
             uint32_t sortedNum[MRG_SORT_ELEMENT_LEN], uint16_t validBit, int64_t repeatTimes,
             HOSTCORE_SITE) {
  const hc::MergedCounts counts =
      hc::merge_lists("MrgSort", hc::RecordFormat::OfChip, dst, src,
                      {elementCountList, isExhaustedSuspension, validBit, repeatTimes}, site);
  for (int i = 0; isExhaustedSuspension && i < MRG_SORT_ELEMENT_LEN; ++i) {
    sortedNum[i] = counts.taken[i];
  }
}

// The records that the last merge took from each list.
inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth,
                             HOSTCORE_SITE) {
  const hc::MergedCounts counts = hc::last_merged_counts(site);
  first = static_cast<uint16_t>(counts.taken[0]);
  second = static_cast<uint16_t>(counts.taken[1]);
  third = static_cast<uint16_t>(counts.taken[2]);
  fourth = static_cast<uint16_t>(counts.taken[3]);
}

// The same on proposals, 16 to a repeat. Their fields are x1, y1, x2, y2, score and label.
template <class T>
void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                    int64_t modeNumber, HOSTCORE_SITE) {
  hc::move_proposal_field(true, hostcore::dtype_of<T>, dst.place(), src.place(), repeatTimes,
                          modeNumber, site);
}

template <class T>
void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                     int64_t modeNumber, HOSTCORE_SITE) {
  hc::move_proposal_field(false, hostcore::dtype_of<T>, dst.place(), src.place(), repeatTimes,
                          modeNumber, site);
}

// The names that those two had in 2023.
template <class T>
void Concat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
            int64_t modeNumber, HOSTCORE_SITE) {
  ProposalConcat(dst, src, repeatTimes, modeNumber, site);
}

template <class T>
void Extract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
             int64_t modeNumber, HOSTCORE_SITE) {
  ProposalExtract(dst, src, repeatTimes, modeNumber, site);
}

template <class T>
void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
              HOSTCORE_SITE) {
  hc::sort_records({"RpSort16", hostcore::dtype_of<T>, hc::RecordFormat::Proposal, dst.place(),
                    src.place(), nullptr, nullptr, repeatTimes, false},
                   site);
}

template <class T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params,
              HOSTCORE_SITE) {
  hc::merge_lists("MrgSort4", hc::RecordFormat::Proposal, dst, src, params, site);
}

// The rest work on the chip's own format. Concat points `concat` at what Sort should be given.
template <class T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
            int64_t repeatTimes, HOSTCORE_SITE) {
  concat = LocalTensor<T>(
      hc::concat_scores(hostcore::dtype_of<T>, src.place(), tmp.place(), repeatTimes, site));
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
          const LocalTensor<uint32_t>& indices, const LocalTensor<T>& tmp, int64_t repeatTimes,
          HOSTCORE_SITE) {
  hc::sort_records({"Sort", hostcore::dtype_of<T>, hc::RecordFormat::OfChip, dst.place(),
                    concat.place(), &indices.place(), &tmp.place(), repeatTimes, isFullSort},
                   site);
}

template <class T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
             const LocalTensor<T>& sorted, int64_t repeatTimes, HOSTCORE_SITE) {
  hc::extract_records(hostcore::dtype_of<T>, dstValue.place(), dstIndex.place(), sorted.place(),
                      repeatTimes, site);
}

// The elements of T that this many records take.
template <class T>
uint32_t GetSortLen(uint32_t elemCount, HOSTCORE_SITE) {
  return elemCount * hc::sort_record_length(sizeof(T), site);
}

template <class T>
uint32_t GetSortOffset(uint32_t elemOffset, HOSTCORE_SITE) {
  return GetSortLen<T>(elemOffset, site);
}

inline constexpr TopKConfig defaultTopKConfig{TopKAlgo::MERGE_SORT, TopKOrder::UNSET, true};

// Each row's k results take whole blocks, except in TOPK_NSMALL, where they are packed. They are
// always sorted, which every configuration allows. isReuseSrc is reserved.
#define HOSTCORE_TOP_K(scratch, ...)                                                               \
  template <class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,  \
            TopKMode topkMode = TopKMode::TOPK_NORMAL,                                             \
            const TopKConfig& config = defaultTopKConfig>                                          \
  void TopK(const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex,                  \
            const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndex,                       \
            const LocalTensor<bool>& finish, __VA_ARGS__ int32_t k, const TopkTiling& tiling,      \
            const TopKInfo& topKInfo, bool isLargest = true, HOSTCORE_SITE) {                      \
    hc::top_k({hostcore::dtype_of<T>, dstValue.place(), dstIndex.place(), src.place(),             \
               isInitIndex ? &srcIndex.place() : nullptr, isHasfinish ? &finish.place() : nullptr, \
               scratch, k, topKInfo.outter, topKInfo.inner, topKInfo.n,                            \
               topkMode == TopKMode::TOPK_NSMALL,                                                  \
               config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST,  \
               tiling.sortRepeat * 32, tiling.kAlignFourBytes},                                    \
              site);                                                                               \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_TOP_K)
#undef HOSTCORE_TOP_K

}  // namespace AscendC
