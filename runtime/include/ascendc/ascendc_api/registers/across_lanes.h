#pragma once

#include "ascendc_api/registers/arithmetic.h"

// Reductions, and the calls that move lanes within and between registers.
namespace AscendC {

enum class ReduceType { SUM, MAX, MIN };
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

using AscendC::ClearSpr, AscendC::ReduceType, AscendC::SpecialPurposeReg;

enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

#define HOSTCORE_ONLY_ZEROING \
  static_assert(mode != MaskMergeMode::MERGING, "a reduction takes only ZEROING")
#define HOSTCORE_REDUCE(kind, span) \
  HOSTCORE_ONLY_ZEROING;            \
  hc::expect_type<T>(dst);          \
  hc::reduce_register(static_cast<hc::RegisterFold>(kind), hc::ReductionSpan::span, dst, src, mask)

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class..., hc::AnyRegister D,
          hc::AnyRegister S>
HOSTCORE_INLINE void Reduce(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  HOSTCORE_ONLY_ZEROING;
  hc::expect_type<U>(src, site);
  if constexpr (type != ReduceType::SUM) {
    hc::expect_type<T>(dst, site);
    hc::rests_on(hc::Guess::Extreme, site);
  }
  hc::quickly::reduce<static_cast<hc::RegisterFold>(type)>(dst, src, mask, site);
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
#undef HOSTCORE_ONLY_ZEROING

template <class T, class U, HistogramsBinType bins, HistogramsType type, class...>
void Histograms(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  hc::count_bytes(dst, src, bins == HistogramsBinType::BIN1, type == HistogramsType::ACCUMULATE,
                  mask);
}

template <class T = DefaultType, class..., hc::AnyRegister D, hc::AnyRegister A, hc::AnyRegister B>
HOSTCORE_INLINE void Select(D& dst, const A& a, const B& b, const MaskReg& mask, HOSTCORE_SITE) {
  hc::expect_type<T>(dst, site);
  hc::quickly::select(dst, a, b, mask, site);
}

template <class T = DefaultType, auto first = HighLowPart::LOWEST, auto second = first, class...,
          hc::AnyRegister D, hc::AnyRegister S>
HOSTCORE_INLINE void Duplicate(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  constexpr hc::LaneRules kRules = hc::rules_of(hc::kOption<MaskMergeMode::ZEROING, first, second>);
  hc::expect_type<T>(dst, site);
  if constexpr (hc::kOption<HighLowPart::LOWEST, first, second> == HighLowPart::HIGHEST) {
    hc::broadcast_lane({dst, site}, {src, site}, true, mask, kRules);
  } else {
    hc::quickly::fill<kRules>(dst, src, mask, site);
  }
}

template <class T = DefaultType, class..., hc::AnyRegister D0, hc::AnyRegister D1,
          hc::AnyRegister A, hc::AnyRegister B>
void Interleave(D0& dst0, D1& dst1, const A& a, const B& b, HOSTCORE_SITE) {
  hc::expect_type<T>(a, site);
  hc::quickly::interleave<false>(dst0, dst1, a, b, site);
}
template <class T = DefaultType, class..., hc::AnyRegister D0, hc::AnyRegister D1,
          hc::AnyRegister A, hc::AnyRegister B>
void DeInterleave(D0& dst0, D1& dst1, const A& a, const B& b, HOSTCORE_SITE) {
  hc::expect_type<T>(a, site);
  hc::quickly::interleave<true>(dst0, dst1, a, b, site);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class...>
void Pack(hc::RegisterRef dst, hc::RegisterRef src) {
  hc::expect_type<U>(src);
  hc::pack_lanes(dst, src, part == HighLowPart::HIGHEST);
}
template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          class...>
void UnPack(hc::RegisterRef dst, hc::RegisterRef src) {
  hc::expect_type<U>(src);
  hc::unpack_lanes(dst, src, part == HighLowPart::HIGHEST);
}

template <class T = DefaultType, class...>
void Gather(hc::RegisterRef dst, hc::RegisterRef src, hc::RegisterRef index) {
  hc::expect_type<T>(dst);
  hc::permute_lanes(dst, src, index);
}

template <class T = DefaultType, GatherMaskMode mode = GatherMaskMode::NO_STORE_REG, class...>
void Squeeze(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  hc::expect_type<T>(dst);
  hc::squeeze_lanes(dst, src, mask, mode == GatherMaskMode::STORE_REG);
}

template <class...>
void Unsqueeze(hc::RegisterRef dst, const MaskReg& mask) {
  hc::count_active_lanes(dst, mask);
}

}  // namespace Reg
}  // namespace AscendC
