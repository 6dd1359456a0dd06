#pragma once

#include "ascendc_api/fill.h"
#include "ascendc_api/registers/across_lanes.h"
#include "ascendc_api/registers/masks.h"
#include "ascendc_api/registers/transfers.h"

// The LocalTensor calls that only the 950 has. Each is a vector function, as on the device.
namespace hostcore::detail {

// apply(result, a, b, mask) for each register's worth of `count` results.
template <class T, class U, class Apply>
void in_registers(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src0,
                  const AscendC::LocalTensor<U>& src1, uint32_t count, Apply apply, Site site) {
  namespace Reg = AscendC::Reg;
  constexpr Distribution kPlain{Distribution::Kind::Plain, 0};
  constexpr Distribution kWidening{Distribution::Kind::Packed, sizeof(U), sizeof(T) / sizeof(U)};
  constexpr Distribution kLoad = kWidening.ratio == 1 ? kPlain : kWidening;
  const VectorFunction scope(site);
  Reg::RegTensor<T> result;
  Reg::RegTensor<U> first, second;
  auto* to = reinterpret_cast<uint8_t*>(dst.GetPhyAddr(0, site));
  const auto* left = reinterpret_cast<const uint8_t*>(src0.GetPhyAddr(0, site));
  const auto* right = reinterpret_cast<const uint8_t*>(src1.GetPhyAddr(0, site));
  for (uint32_t at = 0; count != 0; at += kRegisterBytes) {
    const Reg::MaskReg mask = Reg::UpdateMask<T>(count);
    quickly::load<kLoad>(first, left + at / kLoad.ratio, site);
    quickly::load<kLoad>(second, right + at / kLoad.ratio, site);
    apply(result, first, second, mask);
    quickly::store<kPlain>(to + at, result, mask, site);
  }
}

template <RegisterOp kOp, LaneRules kRules = LaneRules{}, class T>
void on_tensors(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src0,
                const AscendC::LocalTensor<T>& src1, uint32_t count, Site site) {
  const auto apply = [&](auto& result, auto& a, auto& b, auto& mask) {
    quickly::compute<kOp, kRules>(result, a, b, mask, site);
  };
  in_registers(dst, src0, src1, count, apply, site);
}

// A value, or a tensor's first element, in every lane.
template <class T, class Scalar>
void repeat_in(AscendC::Reg::RegTensor<T>& lanes, const Scalar& scalar, Site site) {
  if constexpr (std::is_same_v<Scalar, AscendC::LocalTensor<T>>) {
    const auto* first = reinterpret_cast<const uint8_t*>(scalar.GetPhyAddr(0, site));
    quickly::load<Distribution{Distribution::Kind::OneElement, 0}>(lanes, first, site);
  } else {
    quickly::fill<LaneRules{}>(lanes, scalar, kEveryByte, site);
  }
}

// The scalar is the second operand, unless `kIsFirst`.
template <RegisterOp kOp, bool kIsFirst = false, class T, class Scalar>
void with_scalar(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                 const Scalar& scalar, uint32_t count, Site site) {
  AscendC::Reg::RegTensor<T> repeated;
  repeat_in(repeated, scalar, site);
  const auto apply = [&](auto& result, auto& a, auto&, auto& mask) {
    quickly::compute<kOp, LaneRules{}>(result, kIsFirst ? repeated : a, kIsFirst ? a : repeated,
                                       mask, site);
  };
  in_registers(dst, src, src, count, apply, site);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) {
  const auto apply = [&](auto& result, auto& a, auto&, auto& mask) {
    Reg::Truncate<T, mode>(result, a, mask, site);
  };
  hc::in_registers(dst, src, src, count, apply, site);
}

// Of two tensors, the one whose first element is the scalar.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;

#define HOSTCORE_OF_ONE(Name, Op)                                                                  \
  template <class T>                                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) { \
    hc::on_tensors<hc::RegisterOp::Op>(dst, src, src, count, site);                                \
  }
#define HOSTCORE_OF_TWO(Name, Op, ...)                                              \
  template <class T>                                                                \
  __VA_ARGS__ void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,      \
                        const LocalTensor<T>& src1, int32_t count, HOSTCORE_SITE) { \
    hc::on_tensors<hc::RegisterOp::Op>(dst, src0, src1, count, site);               \
  }
#define HOSTCORE_WITH_SCALAR(Name, Op, ...)                                   \
  template <class T, bool isSetMask = true>                                   \
  __VA_ARGS__ void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, \
                        hc::Scalar<T> scalar, int32_t count, HOSTCORE_SITE) { \
    if (!isSetMask) hc::lack(#Name " without isSetMask", site);               \
    hc::with_scalar<hc::RegisterOp::Op>(dst, src, scalar, count, site);       \
  }
#define HOSTCORE_WITH_SCALAR_ANYWHERE(Name, Op)                                                 \
  template <class T>                                                                            \
  void Name(const LocalTensor<T>& dst, hc::Scalar<T> scalar, const LocalTensor<T>& src,         \
            int32_t count, HOSTCORE_SITE) {                                                     \
    hc::with_scalar<hc::RegisterOp::Op, true>(dst, src, scalar, count, site);                   \
  }                                                                                             \
  template <class T, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG> \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,  \
            int32_t count, HOSTCORE_SITE) {                                                     \
    constexpr bool kIsFirst = config.scalarTensorIndex == 0;                                    \
    if (!isSetMask) hc::lack(#Name " without isSetMask", site);                                 \
    hc::with_scalar<hc::RegisterOp::Op, kIsFirst>(dst, kIsFirst ? src1 : src0,                  \
                                                  kIsFirst ? src0 : src1, count, site);         \
  }

HOSTCORE_OF_ONE(Neg, Neg)
HOSTCORE_OF_ONE(Rint, Rint)
HOSTCORE_OF_ONE(BitwiseNot, Not)
HOSTCORE_OF_TWO(AbsSub, AbsSub)
HOSTCORE_OF_TWO(FusedAbsSub, AbsSub)
HOSTCORE_OF_TWO(Prelu, LeakyRelu)
HOSTCORE_OF_TWO(BitwiseAnd, And)
HOSTCORE_OF_TWO(BitwiseOr, Or)
HOSTCORE_OF_TWO(BitwiseXor, Xor)
HOSTCORE_OF_TWO(ShiftLeft, ShiftLeft)
HOSTCORE_OF_TWO(ShiftRight, ShiftRight)
HOSTCORE_WITH_SCALAR(Subs, Sub)
HOSTCORE_WITH_SCALAR(Divs, Div)
HOSTCORE_WITH_SCALAR(Ands, And)
HOSTCORE_WITH_SCALAR(Ors, Or)
HOSTCORE_WITH_SCALAR_ANYWHERE(Adds, Add)
HOSTCORE_WITH_SCALAR_ANYWHERE(Subs, Sub)
HOSTCORE_WITH_SCALAR_ANYWHERE(Muls, Mul)
HOSTCORE_WITH_SCALAR_ANYWHERE(Divs, Div)
HOSTCORE_WITH_SCALAR_ANYWHERE(Maxs, Max)
HOSTCORE_WITH_SCALAR_ANYWHERE(Mins, Min)
HOSTCORE_WITH_SCALAR_ANYWHERE(Ands, And)
HOSTCORE_WITH_SCALAR_ANYWHERE(Ors, Or)

// The constraint makes these win over the calls for real numbers.
HOSTCORE_OF_TWO(Add, Add, requires hc::ComplexNumber<T>)
HOSTCORE_OF_TWO(Sub, Sub, requires hc::ComplexNumber<T>)
HOSTCORE_OF_TWO(Mul, Mul, requires hc::ComplexNumber<T>)
HOSTCORE_OF_TWO(Div, Div, requires hc::ComplexNumber<T>)
HOSTCORE_WITH_SCALAR(Adds, Add, requires hc::ComplexNumber<T>)
HOSTCORE_WITH_SCALAR(Muls, Mul, requires hc::ComplexNumber<T>)

#undef HOSTCORE_OF_ONE
#undef HOSTCORE_OF_TWO
#undef HOSTCORE_WITH_SCALAR
#undef HOSTCORE_WITH_SCALAR_ANYWHERE

template <class T, bool isSetMask = true>
requires hc::ComplexNumber<T>
void Duplicate(const LocalTensor<T>& dst, hc::Scalar<T> value, int32_t count, HOSTCORE_SITE) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  Duplicate<Bits, isSetMask>(dst.template ReinterpretCast<Bits>(), hc::scalar_bits(value), count,
                             site);
}

// Every element becomes src[0].
template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, HOSTCORE_SITE) {
  Reg::RegTensor<T> repeated;
  hc::repeat_in(repeated, src, site);
  const hc::VectorFunction scope(site);
  T* to = dst.GetPhyAddr(0, site);
  for (uint32_t left = count; left != 0; to += hc::kRegisterBytes / sizeof(T))
    Reg::StoreAlign({to, site}, repeated, Reg::UpdateMask<T>(left));
}

// A set bit picks the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, hc::Scalar<T> src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, HOSTCORE_SITE) {
  if (mode != SELMODE::VSEL_TENSOR_SCALAR_MODE)
    hc::fail(hostcore::FaultId::ParameterRange, site,
             "Select's src0 is a scalar, which takes VSEL_TENSOR_SCALAR_MODE");
  Reg::RegTensor<T> repeated;
  hc::repeat_in(repeated, src0, site);
  const auto* next = reinterpret_cast<const uint8_t*>(selMask.GetPhyAddr(0, site));
  const auto apply = [&](auto& result, auto& a, auto&, auto&) {
    Reg::RegTensor<uint8_t> bits;
    Reg::Load({bits, site}, {std::exchange(next, next + 32 / sizeof(T)), site});
    const auto is_set = [&](uint32_t bit) {
      return (bits.reg->lanes[bit / sizeof(T) / 8] >> bit / sizeof(T) % 8 & 1) != 0;
    };
    Reg::Select(result, repeated, a, hc::mask_where(is_set), site);
  };
  hc::in_registers(dst, src1, src1, count, apply, site);
}

#define HOSTCORE_SCALAR_FIRST(Name)                                                    \
  template <class T, class U>                                                          \
  void Name(const LocalTensor<U>& dst, hc::Scalar<T> src0, const LocalTensor<T>& src1, \
            CMPMODE mode, uint32_t count, HOSTCORE_SITE) {                             \
    constexpr CMPMODE kMirrored[] = {CMPMODE::GT, CMPMODE::LT, CMPMODE::EQ,            \
                                     CMPMODE::GE, CMPMODE::LE, CMPMODE::NE};           \
    CompareScalar(dst, src1, src0, kMirrored[static_cast<int>(mode)], count, site);    \
  }
HOSTCORE_SCALAR_FIRST(CompareScalar)
HOSTCORE_SCALAR_FIRST(Compares)
#undef HOSTCORE_SCALAR_FIRST

#define HOSTCORE_EXP_SUB(Name)                                                                 \
  template <class T, class U>                                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
            uint32_t count, HOSTCORE_SITE) {                                                   \
    const auto apply = [&](auto& result, auto& a, auto& b, auto& mask) {                       \
      Reg::ExpSub(result, a, b, mask, site);                                                   \
    };                                                                                         \
    hc::in_registers(dst, src0, src1, count, apply, site);                                     \
  }
HOSTCORE_EXP_SUB(ExpSub)
HOSTCORE_EXP_SUB(FusedExpSub)
#undef HOSTCORE_EXP_SUB

// A config can keep the subnormals that these calls otherwise take for zero.
struct DivConfig {
  DivAlgo algo = DivAlgo::INTRINSIC;
};
inline constexpr DivConfig DEFAULT_DIV_CONFIG;

template <class T, const DivConfig& config>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         uint32_t count, HOSTCORE_SITE) {
  hc::on_tensors<hc::RegisterOp::Div, hc::LaneRules{false, hc::keeps_subnormals(config.algo)}>(
      dst, src0, src1, count, site);
}

#define HOSTCORE_WITH_CONFIG(Name, NAME)                                                           \
  struct Name##Config {                                                                            \
    Name##Algo algo = Name##Algo::INTRINSIC;                                                       \
  };                                                                                               \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG;                                           \
  template <class T, const Name##Config& config>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) { \
    if (hc::is_fast_inverse(config.algo)) hc::rests_on(hc::Guess::FastInverse, site);              \
    hc::on_tensors<hc::RegisterOp::Name, hc::LaneRules{false, hc::keeps_subnormals(config.algo)}>( \
        dst, src, src, count, site);                                                               \
  }

HOSTCORE_WITH_CONFIG(Exp, EXP)
HOSTCORE_WITH_CONFIG(Ln, LN)
HOSTCORE_WITH_CONFIG(Sqrt, SQRT)
HOSTCORE_WITH_CONFIG(Rsqrt, RSQRT)
HOSTCORE_WITH_CONFIG(Reciprocal, RECIPROCAL)

#undef HOSTCORE_WITH_CONFIG

}  // namespace AscendC
