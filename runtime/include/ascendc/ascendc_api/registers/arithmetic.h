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
using RsqrtAlgo = SqrtAlgo;
using ReciprocalAlgo = ExpAlgo;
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

// Every other algorithm and precisionMode names a bound on the error, which our results keep.
constexpr bool is_fast_inverse(auto mode) {
  using AscendC::SqrtAlgo;
  if constexpr (std::is_same_v<decltype(mode), SqrtAlgo>) return mode == SqrtAlgo::FAST_INVERSE;
  if constexpr (std::is_convertible_v<decltype(mode), const AscendC::Reg::SqrtSpecificMode*>)
    return mode->precisionMode || is_fast_inverse(mode->algo);
  return false;
}

template <RegisterOp kOp, class T, auto kMode, class D>
HOSTCORE_INLINE void note_arithmetic(const D& dst, Site site) {
  expect_type<T>(dst, site);
  if constexpr (is_fast_inverse(kMode)) rests_on(Guess::FastInverse, site);
  if constexpr (reads_dst(kOp) && is_float(dtype_of<typename D::ActualT>))
    rests_on(Guess::OneRounding, site);
}

}  // namespace hostcore::detail

namespace AscendC::Reg {

// The types of the operands are deduced, whatever a kernel gives for them.
#define HOSTCORE_OPERATION(Name, op, second, types, ...)                                          \
  template <HOSTCORE_SPREAD types, auto mode = MaskMergeMode::ZEROING, class...,                  \
            hc::AnyRegister D, hc::AnyRegister A>                                                 \
  HOSTCORE_INLINE void Name(D& dst, const A& a, __VA_ARGS__ const MaskReg& mask, HOSTCORE_SITE) { \
    hc::note_arithmetic<hc::RegisterOp::op, T, mode>(dst, site);                                  \
    hc::quickly::compute<hc::RegisterOp::op, hc::rules_of(mode)>(dst, a, second, mask, site);     \
  }
#define HOSTCORE_SPREAD(...) __VA_ARGS__
#define HOSTCORE_WITH_SOURCE(Name, op) HOSTCORE_OPERATION(Name, op, a, (class T = DefaultType))
#define HOSTCORE_WITH_SOURCES(Name, op) \
  HOSTCORE_OPERATION(Name, op, b, (class T = DefaultType), const hc::AnyRegister auto& b, )
#define HOSTCORE_WITH_DISTANCES(Name)                                   \
  HOSTCORE_OPERATION(Name, Name, b, (class T = DefaultType, class = T), \
                     const hc::AnyRegister auto& b, )
#define HOSTCORE_WITH_SCALAR(Name, op)                                          \
  HOSTCORE_OPERATION(Name, op, hc::quickly::scalar_for<typename D::ActualT>(b), \
                     (class T = DefaultType, class = T), hc::AnyScalar auto b, )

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
HOSTCORE_WITH_SOURCES(Mula, MulAddDst)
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

HOSTCORE_WITH_DISTANCES(ShiftLeft)
HOSTCORE_WITH_DISTANCES(ShiftRight)

#undef HOSTCORE_OPERATION
#undef HOSTCORE_SPREAD
#undef HOSTCORE_WITH_SOURCE
#undef HOSTCORE_WITH_SOURCES
#undef HOSTCORE_WITH_DISTANCES
#undef HOSTCORE_WITH_SCALAR

// Unlike the rest, a masked copy keeps the other lanes unless it is told otherwise.
template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class...,
          hc::AnyRegister D, hc::AnyRegister S>
HOSTCORE_INLINE void Move(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  hc::expect_type<T>(dst, site);
  hc::quickly::compute<hc::RegisterOp::Move, hc::rules_of(mode)>(dst, src, src, mask, site);
}
template <class..., hc::AnyRegister D, hc::AnyRegister S>
HOSTCORE_INLINE void Move(D& dst, const S& src, HOSTCORE_SITE) {
  Move<DefaultType, MaskMergeMode::ZEROING>(dst, src, {hc::kEveryByte}, site);
}

template <class T = DefaultType, RoundMode round = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class..., hc::AnyRegister D,
          hc::AnyRegister S>
HOSTCORE_INLINE void Truncate(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  static_assert(round <= RoundMode::CAST_TRUNC, "Truncate has no such RoundMode");
  constexpr int kAfterRint = round == RoundMode::CAST_NONE ? 0 : static_cast<int>(round) - 1;
  constexpr auto kOp = hc::RegisterOp(static_cast<int>(hc::RegisterOp::Rint) + kAfterRint);
  hc::expect_type<T>(dst, site);
  hc::quickly::compute<kOp, hc::rules_of(mode)>(dst, src, src, mask, site);
}

template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class..., hc::AnyRegister D,
          hc::AnyRegister A, hc::AnyRegister B>
HOSTCORE_INLINE void ExpSub(D& dst, const A& a, const B& b, const MaskReg& mask, HOSTCORE_SITE) {
  hc::expect_type<U>(a, site);
  hc::quickly::exp_of_difference<layout == RegLayout::ONE, hc::rules_of(mode)>(dst, a, b, mask,
                                                                               site);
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
  hc::expect_type<T>(low);
  hc::multiply_wide(low, high, a, b, mask);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class...,
          hc::AnyRegister D, hc::AnyScalar S>
HOSTCORE_INLINE void Duplicate(D& dst, S value, const MaskReg& mask, HOSTCORE_SITE) {
  hc::expect_type<T>(dst, site);
  hc::quickly::fill<hc::rules_of(mode)>(dst, hc::quickly::scalar_for<typename D::ActualT>(value),
                                        mask, site);
}
template <class T = DefaultType, class..., hc::AnyRegister D, hc::AnyScalar S>
HOSTCORE_INLINE void Duplicate(D& dst, S value, HOSTCORE_SITE) {
  Duplicate<T>(dst, value, {hc::kEveryByte}, site);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class...>
void Arange(hc::RegisterRef dst, hc::RegisterScalar first) {
  hc::expect_type<T>(dst);
  hc::count_up(dst, first, order == IndexOrder::DECREASE_ORDER);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class..., hc::AnyRegister A,
          hc::AnyRegister B>
HOSTCORE_INLINE void Compare(MaskReg& dst, const A& a, const B& b, const MaskReg& mask,
                             HOSTCORE_SITE) {
  hc::expect_type<T>(a, site);
  hc::quickly::compare<static_cast<int>(mode)>(dst, a, b, mask, site);
}
template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class..., hc::AnyRegister A,
          hc::AnyScalar B>
HOSTCORE_INLINE void Compares(MaskReg& dst, const A& a, B b, const MaskReg& mask, HOSTCORE_SITE) {
  hc::expect_type<T>(a, site);
  hc::quickly::compare<static_cast<int>(mode)>(
      dst, a, hc::quickly::scalar_for<typename A::ActualT>(b), mask, site);
}

// It does not pack: each wide lane pairs with the narrow lane that the trait's layout picks in it.
template <class Dst, class Src, const CastTrait& trait, class..., hc::AnyRegister D,
          hc::AnyRegister S>
HOSTCORE_INLINE void Cast(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  constexpr hc::RegisterCast kHow{
      static_cast<int8_t>(trait.layoutMode), static_cast<hc::RegisterCast::Overflow>(trait.satMode),
      static_cast<uint8_t>(trait.roundMode), trait.mrgMode == MaskMergeMode::MERGING};
  hc::expect_type<Dst>(dst, site);
  hc::expect_type<Src>(src, site);
  if constexpr (trait.satMode == SatMode::NO_SAT && std::is_integral_v<typename D::ActualT>)
    hc::rests_on(hc::Guess::IntegerOverflow, site);
  hc::quickly::cast<kHow>(dst, src, mask, site);
}

template <class = DefaultType, class = DefaultType, class = DefaultType,
          RegLayout layout = RegLayout::ZERO, class..., hc::AnyRegister D, hc::AnyRegister S>
void MulsCast(D& dst, const S& src, float scalar, const MaskReg& mask, HOSTCORE_SITE) {
  static constexpr CastTrait kTrait{layout, SatMode::UNKNOWN, MaskMergeMode::ZEROING,
                                    RoundMode::CAST_ROUND};
  hc::note_guess(site, hc::kMulsCastRule);
  RegTensor<float> product;
  Muls(product, src, scalar, mask, site);
  Cast<half, float, kTrait>(dst, product, mask, site);
}

}  // namespace AscendC::Reg
