#pragma once

#include "ascendc_api/registers/across_lanes.h"
#include "ascendc_api/registers/masks.h"
#include "ascendc_api/registers/transfers.h"

// The compiler's built-ins that lie under the register calls. Each is the call that it would be
// part of, and each of their options is a constant whose type holds the call's template argument.
namespace hostcore::detail {

template <auto kValue>
struct Option {};

template <auto... kOptions>
inline constexpr AscendC::Reg::CastTrait kTraitOf{
    kOption<AscendC::Reg::RegLayout::UNKNOWN, kOptions...>,
    kOption<AscendC::Reg::SatMode::UNKNOWN, kOptions...>,
    kOption<AscendC::Reg::MaskMergeMode::ZEROING, kOptions...>,
    kOption<AscendC::Reg::RoundMode::UNKNOWN, kOptions...>};

// A mask with the kernel's line, which cannot follow a list of options.
struct SitedMask {
  HOSTCORE_INLINE SitedMask(const AscendC::Reg::MaskReg& given, Site where = Site::here())
      : mask(given), site(where) {}

  const AscendC::Reg::MaskReg& mask;
  Site site;
};

}  // namespace hostcore::detail

using vector_bool = AscendC::Reg::MaskReg;
using vector_align = AscendC::Reg::UnalignReg;
using vector_address = AscendC::Reg::AddrReg;
using vector_f32 = hostcore::detail::Register<float>;
using vector_f16 = hostcore::detail::Register<half>;
using vector_bf16 = hostcore::detail::Register<bfloat16_t>;
using vector_s8 = hostcore::detail::Register<int8_t>;
using vector_u8 = hostcore::detail::Register<uint8_t>;
using vector_s16 = hostcore::detail::Register<int16_t>;
using vector_u16 = hostcore::detail::Register<uint16_t>;
using vector_s32 = hostcore::detail::Register<int32_t>;
using vector_u32 = hostcore::detail::Register<uint32_t>;
using vector_s64 = hostcore::detail::Register<int64_t>;
using vector_u64 = hostcore::detail::Register<uint64_t>;
using vector_f8e4m3 = hostcore::detail::Register<fp8_e4m3fn_t>;
using vector_f8e5m2 = hostcore::detail::Register<fp8_e5m2_t>;
using vector_f8e8m0 = hostcore::detail::Register<fp8_e8m0_t>;
using vector_f4e2m1x2 = hostcore::detail::Register<fp4x2_e2m1_t>;
using vector_f4e1m2x2 = hostcore::detail::Register<fp4x2_e1m2_t>;
using vector_hif8 = hostcore::detail::Register<hifloat8_t>;

#define HOSTCORE_OPTION(name, value) \
  inline constexpr hostcore::detail::Option<AscendC::Reg::value> name;
#define HOSTCORE_LOAD(name, NAME) HOSTCORE_OPTION(name, LoadDist::DIST_##NAME)
#define HOSTCORE_STORE(name, NAME) HOSTCORE_OPTION(name, StoreDist::DIST_##NAME)
#define HOSTCORE_PATTERN(NAME) HOSTCORE_OPTION(PAT_##NAME, MaskPattern::NAME)
// clang-format off
#define HOSTCORE_OF_WIDTH(B)                                               \
  HOSTCORE_LOAD(BRC_##B, BRC_##B) HOSTCORE_LOAD(UNPK_##B, UNPACK_##B)      \
  HOSTCORE_LOAD(DINTLV_##B, DINTLV_##B) HOSTCORE_STORE(NORM_##B, NORM_##B) \
  HOSTCORE_STORE(ONEPT_##B, FIRST_ELEMENT_##B) HOSTCORE_STORE(INTLV_##B, INTLV_##B)

HOSTCORE_OF_WIDTH(B8) HOSTCORE_OF_WIDTH(B16) HOSTCORE_OF_WIDTH(B32)
HOSTCORE_LOAD(NORM, NORM) HOSTCORE_LOAD(BLK, BLK) HOSTCORE_LOAD(UNPK4_B8, UNPACK4_B8)
HOSTCORE_LOAD(US_B8, US_B8) HOSTCORE_LOAD(US_B16, US_B16) HOSTCORE_LOAD(E2B_B16, E2B_B16)
HOSTCORE_LOAD(DS_B8, DS_B8) HOSTCORE_LOAD(DS_B16, DS_B16) HOSTCORE_LOAD(E2B_B32, E2B_B32)
HOSTCORE_STORE(PK_B16, PACK_B16) HOSTCORE_STORE(PK_B32, PACK_B32)
HOSTCORE_STORE(PK_B64, PACK_B64) HOSTCORE_STORE(PK4_B32, PACK4_B32)
HOSTCORE_PATTERN(ALL) HOSTCORE_PATTERN(ALLF) HOSTCORE_PATTERN(H) HOSTCORE_PATTERN(Q)
HOSTCORE_PATTERN(VL1) HOSTCORE_PATTERN(VL2) HOSTCORE_PATTERN(VL3) HOSTCORE_PATTERN(VL4)
HOSTCORE_PATTERN(VL8) HOSTCORE_PATTERN(VL16) HOSTCORE_PATTERN(VL32) HOSTCORE_PATTERN(VL64)
HOSTCORE_PATTERN(VL128) HOSTCORE_PATTERN(M3) HOSTCORE_PATTERN(M4)
HOSTCORE_OPTION(POST_UPDATE, PostLiteral::POST_MODE_UPDATE)
HOSTCORE_OPTION(MODE_ZEROING, MaskMergeMode::ZEROING)
HOSTCORE_OPTION(MODE_MERGING, MaskMergeMode::MERGING)
HOSTCORE_OPTION(MODE_STORED, GatherMaskMode::STORE_REG)
HOSTCORE_OPTION(MODE_NO_STORED, GatherMaskMode::NO_STORE_REG)
HOSTCORE_OPTION(SPR_AR, SpecialPurposeReg::AR)
HOSTCORE_OPTION(POS_LOWEST, HighLowPart::LOWEST) HOSTCORE_OPTION(POS_HIGHEST, HighLowPart::HIGHEST)
HOSTCORE_OPTION(INC_ORDER, IndexOrder::INCREASE_ORDER)
HOSTCORE_OPTION(DEC_ORDER, IndexOrder::DECREASE_ORDER)
HOSTCORE_OPTION(PART_EVEN, RegLayout::ZERO) HOSTCORE_OPTION(PART_ODD, RegLayout::ONE)
HOSTCORE_OPTION(PART_P0, RegLayout::ZERO) HOSTCORE_OPTION(PART_P1, RegLayout::ONE)
HOSTCORE_OPTION(PART_P2, RegLayout::TWO) HOSTCORE_OPTION(PART_P3, RegLayout::THREE)
HOSTCORE_OPTION(RS_ENABLE, SatMode::SAT) HOSTCORE_OPTION(RS_DISABLE, SatMode::NO_SAT)
HOSTCORE_OPTION(ROUND_R, RoundMode::CAST_RINT) HOSTCORE_OPTION(ROUND_A, RoundMode::CAST_ROUND)
HOSTCORE_OPTION(ROUND_F, RoundMode::CAST_FLOOR) HOSTCORE_OPTION(ROUND_C, RoundMode::CAST_CEIL)
HOSTCORE_OPTION(ROUND_Z, RoundMode::CAST_TRUNC) HOSTCORE_OPTION(ROUND_O, RoundMode::CAST_ODD)

#undef HOSTCORE_OF_WIDTH
#undef HOSTCORE_PATTERN
#undef HOSTCORE_STORE
#undef HOSTCORE_LOAD
#undef HOSTCORE_OPTION

inline constexpr hostcore::detail::Option<0> VST_VLD;
// clang-format on
inline constexpr hostcore::detail::Option<0> VV_ALL;
inline constexpr hostcore::detail::Option<1> VLD_VST;
inline constexpr hostcore::detail::Option<1> VST_VST;

namespace AscendC::Reg::raw {

#define HOSTCORE_RAW                             \
  template <hc::AnyRegister D, auto... kOptions> \
  HOSTCORE_INLINE void
#define HOSTCORE_OPTIONS hc::Option<kOptions>...
#define HOSTCORE_MODE hc::kOption<MaskMergeMode::ZEROING, kOptions...>

// An offset counts elements, or is a vector_address.
HOSTCORE_RAW vlds(D& dst, hc::UbPointer from, auto offset, HOSTCORE_OPTIONS) {
  LoadAlign<DefaultType, kOptions...>(dst, from, offset);
}
HOSTCORE_RAW vlds(D& dst0, hc::AnyRegister auto& dst1, hc::UbPointer from, auto offset,
                  HOSTCORE_OPTIONS) {
  LoadAlign<DefaultType, kOptions...>(dst0, dst1, from, offset);
}
template <hc::AnyRegister S, auto kDist, auto... kOptions>
HOSTCORE_INLINE void vsts(const S& src, hc::UbPointer to, auto offset, hc::Option<kDist>,
                          const MaskReg& mask, HOSTCORE_OPTIONS) {
  StoreAlign<DefaultType, kDist, kOptions...>(to, src, offset, mask);
}
template <auto kDist>
void vsts(const hc::AnyRegister auto& src0, const hc::AnyRegister auto& src1, hc::UbPointer to,
          auto offset, hc::Option<kDist>, const MaskReg& mask) {
  StoreAlign<DefaultType, kDist>(to, src0, src1, offset, mask);
}
// The block stride is in the upper half of `strides`, and the repeat stride in the lower.
HOSTCORE_RAW vsldb(D& dst, hc::UbPointer from, uint32_t strides, const MaskReg& mask,
                   HOSTCORE_OPTIONS) {
  LoadAlign<DefaultType, kOptions...>(dst, from, strides >> 16, strides & 0xFFFF, mask);
}
HOSTCORE_RAW vsstb(const D& src, hc::UbPointer to, uint32_t strides, const MaskReg& mask,
                   HOSTCORE_OPTIONS) {
  StoreAlign<DefaultType, kOptions...>(to, src, strides >> 16, strides & 0xFFFF, mask);
}
inline void vldas(UnalignReg& carry, hc::UbPointer from) { LoadUnAlignPre(carry, from); }
inline void vldus(hc::RegisterRef dst, UnalignReg& carry, hc::UbPointer from) {
  LoadUnAlign(dst, carry, from);
}
inline void vldus(hc::RegisterRef dst, UnalignReg& carry, hc::UbPointer from, uint32_t stride,
                  decltype(POST_UPDATE)) {
  LoadUnAlign(dst, carry, from, stride);
}
inline void vstus(UnalignReg& carry, uint32_t count, hc::RegisterRef src, hc::UbPointer to,
                  decltype(POST_UPDATE)) {
  StoreUnAlign(to, src, carry, count);
}
inline void vstas(UnalignReg& carry, hc::UbPointer to, int32_t stride, decltype(POST_UPDATE)) {
  StoreUnAlignPost(to, carry, stride);
}
inline void vstur(UnalignReg& carry, hc::RegisterRef src, hc::UbPointer to, decltype(POST_UPDATE)) {
  StoreUnAlign(to, src, carry);
}
inline void vstar(UnalignReg& carry, hc::UbPointer to) { StoreUnAlignPost(to, carry); }
inline void sprclr(decltype(SPR_AR), HOSTCORE_SITE) { ClearSpr<SpecialPurposeReg::AR>(site); }
inline void vgather2(hc::RegisterRef dst, hc::UbPointer from, hc::RegisterRef index,
                     const MaskReg& mask) {
  Gather(dst, from, index, mask);
}
inline void vscatter(hc::RegisterRef src, hc::UbPointer to, hc::RegisterRef index,
                     const MaskReg& mask) {
  Scatter(to, src, index, mask);
}
template <int kKind>
void mem_bar(hc::Option<kKind>, HOSTCORE_SITE) {
  if (kKind == 0) hc::order_stores_before_loads(site);
}

inline constexpr auto pand = MaskAnd, por = MaskOr, pxor = MaskXor, psel = MaskSel;
inline constexpr auto pnot = MaskNot;

#define HOSTCORE_RAW_MASKS(bits)                                               \
  template <MaskPattern kPattern>                                              \
  HOSTCORE_INLINE MaskReg pset_b##bits(hc::Option<kPattern>) {                 \
    return CreateMask<uint##bits##_t, kPattern>();                             \
  }                                                                            \
  template <MaskPattern kPattern>                                              \
  HOSTCORE_INLINE MaskReg pge_b##bits(hc::Option<kPattern>) {                  \
    return CreateMask<uint##bits##_t, kPattern>();                             \
  }                                                                            \
  HOSTCORE_INLINE MaskReg plt_b##bits(uint32_t& left, decltype(POST_UPDATE)) { \
    return UpdateMask<uint##bits##_t>(left);                                   \
  }
HOSTCORE_RAW_MASKS(8)
HOSTCORE_RAW_MASKS(16)
HOSTCORE_RAW_MASKS(32)
#undef HOSTCORE_RAW_MASKS

#define HOSTCORE_OF_ONE(name, ...)                                                 \
  HOSTCORE_RAW name(D& dst, const hc::AnyRegister auto& src, hc::SitedMask active, \
                    HOSTCORE_OPTIONS) {                                            \
    __VA_ARGS__(dst, src, active.mask, active.site);                               \
  }
#define HOSTCORE_OF_TWO(name, Second, ...)                                       \
  HOSTCORE_RAW name(D& dst, const hc::AnyRegister auto& a, const Second auto& b, \
                    hc::SitedMask active, HOSTCORE_OPTIONS) {                    \
    __VA_ARGS__(dst, a, b, active.mask, active.site);                            \
  }
#define HOSTCORE_OF_PARTS(name, ...)                                                           \
  template <auto... kOptions>                                                                  \
  void name(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask, HOSTCORE_OPTIONS) { \
    __VA_ARGS__(dst, src, mask);                                                               \
  }
#define HOSTCORE_UNARY(name, Name) HOSTCORE_OF_ONE(name, Name<DefaultType, HOSTCORE_MODE>)
#define HOSTCORE_BINARY(name, Name) \
  HOSTCORE_OF_TWO(name, hc::AnyRegister, Name<DefaultType, HOSTCORE_MODE>)
#define HOSTCORE_TYPED(name, Name, Second) \
  HOSTCORE_OF_TWO(name, Second, Name<DefaultType, DefaultType, HOSTCORE_MODE>)
#define HOSTCORE_REDUCTION(name, KIND) \
  HOSTCORE_OF_ONE(name, Reduce<ReduceType::KIND, DefaultType, DefaultType, HOSTCORE_MODE>)
#define HOSTCORE_COMPARISON(name, MODE)                                                     \
  template <hc::AnyRegister A>                                                              \
  HOSTCORE_INLINE void vcmp_##name(MaskReg& dst, const A& a, const hc::AnyRegister auto& b, \
                                   hc::SitedMask active) {                                  \
    Compare<DefaultType, CMPMODE::MODE>(dst, a, b, active.mask, active.site);               \
  }                                                                                         \
  template <hc::AnyRegister A>                                                              \
  HOSTCORE_INLINE void vcmps_##name(MaskReg& dst, const A& a, hc::AnyScalar auto b,         \
                                    hc::SitedMask active) {                                 \
    Compares<DefaultType, CMPMODE::MODE>(dst, a, b, active.mask, active.site);              \
  }

// clang-format off
HOSTCORE_UNARY(vabs, Abs) HOSTCORE_UNARY(vneg, Neg) HOSTCORE_UNARY(vnot, Not)
HOSTCORE_UNARY(vexp, Exp) HOSTCORE_UNARY(vln, Ln) HOSTCORE_UNARY(vsqrt, Sqrt)
HOSTCORE_UNARY(vrelu, Relu) HOSTCORE_BINARY(vabsdif, AbsSub)
HOSTCORE_BINARY(vadd, Add) HOSTCORE_BINARY(vsub, Sub) HOSTCORE_BINARY(vmul, Mul)
HOSTCORE_BINARY(vdiv, Div) HOSTCORE_BINARY(vmax, Max) HOSTCORE_BINARY(vmin, Min)
HOSTCORE_BINARY(vand, And) HOSTCORE_BINARY(vor, Or) HOSTCORE_BINARY(vxor, Xor)
HOSTCORE_BINARY(vmula, MulAddDst) HOSTCORE_BINARY(vmadd, MulDstAdd)
HOSTCORE_TYPED(vadds, Adds, hc::AnyScalar) HOSTCORE_TYPED(vmuls, Muls, hc::AnyScalar)
HOSTCORE_TYPED(vmaxs, Maxs, hc::AnyScalar) HOSTCORE_TYPED(vmins, Mins, hc::AnyScalar)
HOSTCORE_TYPED(vaxpy, Axpy, hc::AnyScalar) HOSTCORE_TYPED(vlrelu, LeakyRelu, hc::AnyScalar)
HOSTCORE_TYPED(vshls, ShiftLefts, hc::AnyScalar) HOSTCORE_TYPED(vshrs, ShiftRights, hc::AnyScalar)
HOSTCORE_TYPED(vshl, ShiftLeft, hc::AnyRegister) HOSTCORE_TYPED(vshr, ShiftRight, hc::AnyRegister)
HOSTCORE_REDUCTION(vcadd, SUM) HOSTCORE_REDUCTION(vcmax, MAX) HOSTCORE_REDUCTION(vcmin, MIN)
HOSTCORE_COMPARISON(lt, LT) HOSTCORE_COMPARISON(gt, GT) HOSTCORE_COMPARISON(eq, EQ)
HOSTCORE_COMPARISON(le, LE) HOSTCORE_COMPARISON(ge, GE) HOSTCORE_COMPARISON(ne, NE)
HOSTCORE_BINARY(vprelu, Prelu) HOSTCORE_OF_TWO(vsel, hc::AnyRegister, Select)
HOSTCORE_OF_ONE(vcvt, Cast<DefaultType, DefaultType, hc::kTraitOf<kOptions...>>)
HOSTCORE_OF_ONE(vdup, Duplicate<DefaultType, kOptions...>)
HOSTCORE_OF_ONE(vmov, Move<DefaultType, hc::kOption<MaskMergeMode::MERGING, kOptions...>>)
HOSTCORE_OF_TWO(vexpdif, hc::AnyRegister,
    ExpSub<DefaultType, DefaultType, hc::kOption<RegLayout::ZERO, kOptions...>, HOSTCORE_MODE>)
HOSTCORE_OF_PARTS(vcgadd, ReduceDataBlock<ReduceType::SUM, DefaultType, HOSTCORE_MODE>)
HOSTCORE_OF_PARTS(vcgmax, ReduceDataBlock<ReduceType::MAX, DefaultType, HOSTCORE_MODE>)
HOSTCORE_OF_PARTS(vcgmin, ReduceDataBlock<ReduceType::MIN, DefaultType, HOSTCORE_MODE>)
HOSTCORE_OF_PARTS(vcpadd, PairReduceElem<PairReduce::SUM, DefaultType, HOSTCORE_MODE>)
HOSTCORE_OF_PARTS(vsqz, Squeeze<DefaultType, kOptions...>)

inline void vselr(hc::RegisterRef dst, hc::RegisterRef src, hc::RegisterRef index) {
  Gather(dst, src, index);
}
// clang-format on
HOSTCORE_INLINE void vmov(hc::AnyRegister auto& dst, const hc::AnyRegister auto& src,
                          HOSTCORE_SITE) {
  Move(dst, src, site);
}
HOSTCORE_RAW vdup(D& dst, hc::AnyScalar auto value, hc::SitedMask active, HOSTCORE_OPTIONS) {
  Duplicate<DefaultType, HOSTCORE_MODE>(dst, value, active.mask, active.site);
}
HOSTCORE_INLINE void vbr(hc::AnyRegister auto& dst, hc::AnyScalar auto value, HOSTCORE_SITE) {
  Duplicate(dst, value, site);
}
template <hc::AnyRegister D, RoundMode kRound, auto... kOptions>
HOSTCORE_INLINE void vtrc(D& dst, const hc::AnyRegister auto& src, hc::Option<kRound>,
                          hc::SitedMask active, HOSTCORE_OPTIONS) {
  Truncate<DefaultType, kRound, HOSTCORE_MODE>(dst, src, active.mask, active.site);
}
template <IndexOrder kOrder = IndexOrder::INCREASE_ORDER>
void vci(hc::RegisterRef dst, hc::RegisterScalar first, hc::Option<kOrder> = {}) {
  Arange<DefaultType, kOrder>(dst, first);
}
void vintlv(hc::AnyRegister auto& dst0, auto& dst1, const auto& a, const auto& b, HOSTCORE_SITE) {
  Interleave(dst0, dst1, a, b, site);
}
void vdintlv(hc::AnyRegister auto& dst0, auto& dst1, const auto& a, const auto& b, HOSTCORE_SITE) {
  DeInterleave(dst0, dst1, a, b, site);
}

#undef HOSTCORE_RAW
#undef HOSTCORE_OPTIONS
#undef HOSTCORE_MODE
#undef HOSTCORE_OF_ONE
#undef HOSTCORE_OF_TWO
#undef HOSTCORE_OF_PARTS
#undef HOSTCORE_UNARY
#undef HOSTCORE_BINARY
#undef HOSTCORE_TYPED
#undef HOSTCORE_REDUCTION
#undef HOSTCORE_COMPARISON

}  // namespace AscendC::Reg::raw

using namespace AscendC::Reg::raw;
