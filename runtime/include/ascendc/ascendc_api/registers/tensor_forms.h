#pragma once

#include "ascendc_api/registers/arithmetic.h"
#include "ascendc_api/registers/masks.h"
#include "ascendc_api/registers/transfers.h"

// The LocalTensor calls that only the 950 has. Each is a vector function, as on the device.
namespace hostcore::detail {

// apply(result, a, b, mask) for each register's worth of `count` results.
template <class T, class Apply>
void in_registers(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src0,
                  const AscendC::LocalTensor<T>& src1, uint32_t count, Apply apply, Site site) {
  namespace Reg = AscendC::Reg;
  constexpr Distribution kPlain{Distribution::Kind::Plain, 0};
  const VectorFunction scope(site);
  Reg::RegTensor<T> first, second;
  const RegisterRef a(first, site), b(second, site);
  auto* to = reinterpret_cast<uint8_t*>(dst.GetPhyAddr(0, site));
  const auto* left = reinterpret_cast<const uint8_t*>(src0.GetPhyAddr(0, site));
  const auto* right = reinterpret_cast<const uint8_t*>(src1.GetPhyAddr(0, site));
  for (uint32_t at = 0; count != 0; at += kRegisterBytes) {
    const Reg::MaskReg mask = Reg::UpdateMask<T>(count);
    quickly::load_register<kPlain>(a, left + at);
    if (right != left) quickly::load_register<kPlain>(b, right + at);
    apply(a, a, right != left ? b : a, mask);
    quickly::store_register<kPlain>(to + at, a, mask);
  }
}

template <RegisterOp kOp, class T, class Algo>
void with_algo(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src0,
               const AscendC::LocalTensor<T>& src1, uint32_t count, Algo algo, Site site) {
  const auto apply = [&](auto& result, auto& a, auto& b, auto& mask) {
    compute(kOp, result, a, b, mask, {.keeps_subnormals = keeps_subnormals(algo)});
  };
  in_registers(dst, src0, src1, count, apply, site);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) {
  const auto apply = [](auto& result, auto& a, auto&, auto& mask) {
    Reg::Truncate<T, mode>(result, a, mask);
  };
  hc::in_registers(dst, src, src, count, apply, site);
}

template <class T>
void AbsSub(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint32_t count, HOSTCORE_SITE) {
  const auto apply = [](auto& result, auto& a, auto& b, auto& mask) {
    Reg::AbsSub(result, a, b, mask);
  };
  hc::in_registers(dst, src0, src1, count, apply, site);
}

template <class = float, class = float>
void ExpSub(const LocalTensor<float>& dst, const LocalTensor<float>& src0,
            const LocalTensor<float>& src1, uint32_t count, HOSTCORE_SITE) {
  const auto apply = [](auto& result, auto& a, auto& b, auto& mask) {
    Reg::ExpSub(result, a, b, mask);
  };
  hc::in_registers(dst, src0, src1, count, apply, site);
}

// A config can keep the subnormals that these calls otherwise take for zero.
struct DivConfig {
  DivAlgo algo = DivAlgo::INTRINSIC;
};
inline constexpr DivConfig DEFAULT_DIV_CONFIG;

template <class T, const DivConfig& config>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         uint32_t count, HOSTCORE_SITE) {
  hc::with_algo<hc::RegisterOp::Div>(dst, src0, src1, count, config.algo, site);
}

#define HOSTCORE_WITH_CONFIG(Name, NAME)                                                           \
  struct Name##Config {                                                                            \
    Name##Algo algo = Name##Algo::INTRINSIC;                                                       \
  };                                                                                               \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG;                                           \
  template <class T, const Name##Config& config>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) { \
    hc::with_algo<hc::RegisterOp::Name>(dst, src, src, count, config.algo, site);                  \
  }

HOSTCORE_WITH_CONFIG(Exp, EXP)
HOSTCORE_WITH_CONFIG(Ln, LN)
HOSTCORE_WITH_CONFIG(Sqrt, SQRT)

#undef HOSTCORE_WITH_CONFIG

}  // namespace AscendC
