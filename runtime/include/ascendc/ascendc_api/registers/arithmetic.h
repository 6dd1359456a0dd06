#pragma once

#include "ascendc_api/registers/types.h"

namespace AscendC {

enum class DivAlgo {
  INTRINSIC,
  DIFF_COMPENSATION,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class SqrtAlgo {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
using LnAlgo = ExpAlgo;
using LogAlgo = ExpAlgo;
using Log2Algo = ExpAlgo;
using Log10Algo = ExpAlgo;

namespace Reg {

// A call takes the address of one of these in place of its MaskMergeMode.
struct DivSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  DivAlgo algo = DivAlgo::INTRINSIC;
};
struct SqrtSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};
struct ExpSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  ExpAlgo algo = ExpAlgo::INTRINSIC;
};
using LnSpecificMode = ExpSpecificMode;
using LogSpecificMode = ExpSpecificMode;
using Log2SpecificMode = ExpSpecificMode;
using Log10SpecificMode = ExpSpecificMode;

enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
using AscendC::SatMode;

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

}  // namespace Reg
}  // namespace AscendC

namespace hostcore::detail {

constexpr LaneRules rules_of(AscendC::Reg::MaskMergeMode mode) {
  return {.merges = mode == AscendC::Reg::MaskMergeMode::MERGING};
}

template <class Algo>
constexpr bool keeps_subnormals(Algo algo) {
  if constexpr (requires { Algo::PRECISION_0ULP_FTZ_FALSE; }) {
    if (algo == Algo::PRECISION_0ULP_FTZ_FALSE) return true;
  }
  return algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}

template <class Mode>
constexpr LaneRules rules_of(const Mode* mode) {
  return {rules_of(mode->mrgMode).merges, keeps_subnormals(mode->algo)};
}

}  // namespace hostcore::detail

namespace AscendC::Reg {

#define HOSTCORE_WITH_SOURCE(Name, op)                                                       \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class...>             \
  HOSTCORE_INLINE void Name(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) { \
    hc::quickly::compute(hc::RegisterOp::op, dst, src, src, mask, hc::rules_of(mode));       \
  }
#define HOSTCORE_WITH_SOURCES(Name, op)                                                \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class...>       \
  HOSTCORE_INLINE void Name(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b, \
                            const MaskReg& mask) {                                     \
    hc::quickly::compute(hc::RegisterOp::op, dst, a, b, mask, hc::rules_of(mode));     \
  }
#define HOSTCORE_WITH_SCALAR(Name, op)                                                      \
  template <class T = DefaultType, class = T, auto mode = MaskMergeMode::ZEROING, class...> \
  HOSTCORE_INLINE void Name(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterScalar b,   \
                            const MaskReg& mask) {                                          \
    hc::quickly::compute(hc::RegisterOp::op, dst, a, b, mask, hc::rules_of(mode));          \
  }

HOSTCORE_WITH_SOURCE(Not, Not)
HOSTCORE_WITH_SOURCE(Abs, Abs)
HOSTCORE_WITH_SOURCE(Neg, Neg)
HOSTCORE_WITH_SOURCE(Relu, Relu)
HOSTCORE_WITH_SOURCE(Exp, Exp)
HOSTCORE_WITH_SOURCE(Ln, Ln)
HOSTCORE_WITH_SOURCE(Log, Ln)
HOSTCORE_WITH_SOURCE(Log2, Log2)
HOSTCORE_WITH_SOURCE(Log10, Log10)
HOSTCORE_WITH_SOURCE(Sqrt, Sqrt)

HOSTCORE_WITH_SOURCES(Add, Add)
HOSTCORE_WITH_SOURCES(Sub, Sub)
HOSTCORE_WITH_SOURCES(Mul, Mul)
HOSTCORE_WITH_SOURCES(Div, Div)
HOSTCORE_WITH_SOURCES(Max, Max)
HOSTCORE_WITH_SOURCES(Min, Min)
HOSTCORE_WITH_SOURCES(And, And)
HOSTCORE_WITH_SOURCES(Or, Or)
HOSTCORE_WITH_SOURCES(Xor, Xor)
HOSTCORE_WITH_SOURCES(Prelu, LeakyRelu)
HOSTCORE_WITH_SOURCES(AbsSub, AbsSub)
HOSTCORE_WITH_SOURCES(FusedAbsSub, AbsSub)
HOSTCORE_WITH_SOURCES(MulAddDst, MulAddDst)
HOSTCORE_WITH_SOURCES(MulDstAdd, MulDstAdd)
HOSTCORE_WITH_SOURCES(FusedMulDstAdd, MulDstAdd)

HOSTCORE_WITH_SCALAR(Adds, Add)
HOSTCORE_WITH_SCALAR(Muls, Mul)
HOSTCORE_WITH_SCALAR(Maxs, Max)
HOSTCORE_WITH_SCALAR(Mins, Min)
HOSTCORE_WITH_SCALAR(ShiftLefts, ShiftLeft)
HOSTCORE_WITH_SCALAR(ShiftRights, ShiftRight)
HOSTCORE_WITH_SCALAR(LeakyRelu, LeakyRelu)
HOSTCORE_WITH_SCALAR(Axpy, MulAddDst)

#undef HOSTCORE_WITH_SOURCE
#undef HOSTCORE_WITH_SOURCES
#undef HOSTCORE_WITH_SCALAR

template <class T = DefaultType, class = T, auto mode = MaskMergeMode::ZEROING, class...>
void ShiftLeft(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef by, const MaskReg& mask) {
  hc::compute(hc::RegisterOp::ShiftLeft, dst, a, by, mask, hc::rules_of(mode));
}
template <class T = DefaultType, class = T, auto mode = MaskMergeMode::ZEROING, class...>
void ShiftRight(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef by, const MaskReg& mask) {
  hc::compute(hc::RegisterOp::ShiftRight, dst, a, by, mask, hc::rules_of(mode));
}

// Unlike the rest, a masked copy keeps the other lanes unless it is told otherwise.
template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class...>
void Move(hc::RegisterRef dst, hc::RegisterRef src, const hc::ByteMask& mask = hc::kEveryByte) {
  hc::compute(hc::RegisterOp::Move, dst, src, src, mask, hc::rules_of(mode));
}

template <class T = DefaultType, RoundMode round = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
HOSTCORE_INLINE void Truncate(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  static_assert(round <= RoundMode::CAST_TRUNC, "Truncate has no such RoundMode");
  constexpr int kAfterRint = round == RoundMode::CAST_NONE ? 0 : static_cast<int>(round) - 1;
  constexpr auto kOp = hc::RegisterOp(static_cast<int>(hc::RegisterOp::Rint) + kAfterRint);
  hc::quickly::compute(kOp, dst, src, src, mask, hc::rules_of(mode));
}

template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
void ExpSub(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b, const MaskReg& mask) {
  hc::exp_of_difference(dst, a, b, layout == RegLayout::ONE, mask, hc::rules_of(mode));
}

template <class T = DefaultType, class...>
void Add(MaskReg& carry, hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b,
         const MaskReg& mask) {
  hc::add_with_carry(false, carry, dst, a, b, nullptr, mask);
}
template <class T = DefaultType, class...>
void AddC(MaskReg& carry, hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b,
          const MaskReg& carryIn, const MaskReg& mask) {
  hc::add_with_carry(false, carry, dst, a, b, &carryIn, mask);
}
template <class T = DefaultType, class...>
void Sub(MaskReg& carry, hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b,
         const MaskReg& mask) {
  hc::add_with_carry(true, carry, dst, a, b, nullptr, mask);
}
template <class T = DefaultType, class...>
void SubC(MaskReg& carry, hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b,
          const MaskReg& carryIn, const MaskReg& mask) {
  hc::add_with_carry(true, carry, dst, a, b, &carryIn, mask);
}
template <class T = DefaultType, class...>
void Mull(hc::RegisterRef low, hc::RegisterRef high, hc::RegisterRef a, hc::RegisterRef b,
          const MaskReg& mask) {
  hc::multiply_wide(low, high, a, b, mask);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class...>
void Duplicate(hc::RegisterRef dst, hc::RegisterScalar value, const MaskReg& mask) {
  hc::fill_register(dst, value, mask, hc::rules_of(mode));
}
template <class T = DefaultType, class...>
void Duplicate(hc::RegisterRef dst, hc::RegisterScalar value) {
  hc::fill_register(dst, value, hc::kEveryByte, {});
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class...>
void Arange(hc::RegisterRef dst, hc::RegisterScalar first) {
  hc::count_up(dst, first, order == IndexOrder::DECREASE_ORDER);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class...>
void Compare(MaskReg& dst, hc::RegisterRef a, hc::RegisterRef b, const MaskReg& mask) {
  hc::compare_registers(dst, static_cast<uint8_t>(mode), a, b, mask);
}
template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class...>
void Compares(MaskReg& dst, hc::RegisterRef a, hc::RegisterScalar b, const MaskReg& mask) {
  hc::compare_registers(dst, static_cast<uint8_t>(mode), a, b, mask);
}

// It does not pack: each wide lane pairs with the narrow lane that the trait's layout picks in it.
template <class Dst, class Src, const CastTrait& trait, class...>
HOSTCORE_INLINE void Cast(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) {
  constexpr hc::RegisterCast kHow{
      static_cast<int8_t>(trait.layoutMode), static_cast<hc::RegisterCast::Overflow>(trait.satMode),
      static_cast<uint8_t>(trait.roundMode), trait.mrgMode == MaskMergeMode::MERGING};
  hc::quickly::cast_register<kHow>(dst, src, mask);
}

}  // namespace AscendC::Reg
