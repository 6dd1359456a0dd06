#pragma once

#include "ascendc_api/registers/arithmetic.h"

// Reductions, and the calls that move lanes within and between registers.
namespace AscendC {

enum class SpecialPurposeReg { AR = 74 };

template <SpecialPurposeReg>
int64_t GetSpr(HOSTCORE_SITE) {
  return hc::squeezed_bytes(false, site);
}
template <SpecialPurposeReg>
void ClearSpr(HOSTCORE_SITE) {
  hc::squeezed_bytes(true, site);
}

namespace Reg {

using AscendC::ClearSpr, AscendC::SpecialPurposeReg;

enum class ReduceType { SUM, MAX, MIN };
enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

#define HOSTCORE_REDUCE(kind, span)                                                \
  static_assert(mode != MaskMergeMode::MERGING, "a reduction takes only ZEROING"); \
  hc::reduce_register(static_cast<hc::RegisterFold>(kind), hc::ReductionSpan::span, dst, src, mask)

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
void Reduce(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  HOSTCORE_REDUCE(type, Register);
}
template <ReduceType type = ReduceType::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
void ReduceDataBlock(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  HOSTCORE_REDUCE(type, Block);
}
template <PairReduce = PairReduce::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
void PairReduceElem(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  HOSTCORE_REDUCE(ReduceType::SUM, Pair);
}

#undef HOSTCORE_REDUCE

template <class T, class U, HistogramsBinType bins, HistogramsType type, class...>
void Histograms(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  hc::count_bytes(dst, src, bins == HistogramsBinType::BIN1, type == HistogramsType::ACCUMULATE,
                  mask);
}

template <class T = DefaultType, class...>
void Select(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b, const MaskReg& mask) {
  hc::select_lanes(dst, a, b, mask);
}

template <class T = DefaultType, auto... options>
void Duplicate(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  hc::broadcast_lane(dst, src, hc::kOption<HighLowPart::LOWEST, options...> == HighLowPart::HIGHEST,
                     mask, hc::rules_of(hc::kOption<MaskMergeMode::ZEROING, options...>));
}

template <class T = DefaultType, class...>
void Interleave(hc::RegisterRef dst0, hc::RegisterRef dst1, hc::RegisterRef a, hc::RegisterRef b) {
  hc::interleave(false, dst0, dst1, a, b);
}
template <class T = DefaultType, class...>
void DeInterleave(hc::RegisterRef dst0, hc::RegisterRef dst1, hc::RegisterRef a,
                  hc::RegisterRef b) {
  hc::interleave(true, dst0, dst1, a, b);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class...>
void Pack(hc::RegisterRef dst, hc::RegisterRef src) {
  hc::pack_lanes(dst, src, part == HighLowPart::HIGHEST);
}
template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class...>
void UnPack(hc::RegisterRef dst, hc::RegisterRef src) {
  hc::unpack_lanes(dst, src, part == HighLowPart::HIGHEST);
}

template <class T = DefaultType, class...>
void Gather(hc::RegisterRef dst, hc::RegisterRef src, hc::RegisterRef index) {
  hc::permute_lanes(dst, src, index);
}

template <class T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, class...>
void Squeeze(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  hc::squeeze_lanes(dst, src, mask, mode == GatherMaskMode::STORE_REG);
}

}  // namespace Reg
}  // namespace AscendC
