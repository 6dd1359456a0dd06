#pragma once

#include "ascendc_api/registers/across_lanes.h"
#include "ascendc_api/registers/transfers.h"

// The spellings from before the manual's release 9.0, which open kernels mix with the newer ones.
namespace AscendC::Reg {

// The first argument is converted here, so that it notes the kernel's line.
#define HOSTCORE_OLDER(Old, New, First)                            \
  template <class T = DefaultType, auto... options, class... Rest> \
  HOSTCORE_INLINE void Old(First first, Rest&&... rest) {          \
    New<T, options...>(first, std::forward<Rest>(rest)...);        \
  }

HOSTCORE_OLDER(DataCopy, StoreAlign, hc::UbPointer)
HOSTCORE_OLDER(DataCopyUnAlignPre, LoadUnAlignPre, UnalignReg&)
HOSTCORE_OLDER(DataCopyUnAlign, LoadUnAlign, hc::RegisterRef)
HOSTCORE_OLDER(DataCopyUnAlign, StoreUnAlign, hc::UbPointer)
HOSTCORE_OLDER(DataCopyUnAlignPost, StoreUnAlignPost, hc::UbPointer)
HOSTCORE_OLDER(GatherMask, Squeeze, hc::RegisterRef)
HOSTCORE_OLDER(PrefixSum, Unsqueeze, hc::RegisterRef)
HOSTCORE_OLDER(AddCarryOut, Add, MaskReg&)
HOSTCORE_OLDER(AddCarryOuts, AddC, MaskReg&)
HOSTCORE_OLDER(SubCarryOut, Sub, MaskReg&)
HOSTCORE_OLDER(SubCarryOuts, SubC, MaskReg&)

#undef HOSTCORE_OLDER

template <class T = DefaultType, auto... options, class D, class... Rest>
requires hc::AnyRegister<D> || std::is_same_v<D, MaskReg> HOSTCORE_INLINE void DataCopy(
    D& dst, hc::UbPointer from, const Rest&... rest) {
  LoadAlign<T, options...>(dst, from, rest...);
}
template <class T = DefaultType, auto... options, hc::AnyRegister D0, hc::AnyRegister D1,
          class... Rest>
HOSTCORE_INLINE void DataCopy(D0& dst0, D1& dst1, hc::UbPointer from, const Rest&... rest) {
  LoadAlign<T, options...>(dst0, dst1, from, rest...);
}

// A kernel may name the register's type after the options. It is never deduced in these forms.
#define HOSTCORE_NAMING_REGISTER(Load, Store, ...)                            \
  template <class T, __VA_ARGS__, hc::AnyRegister R, class... Rest>           \
  HOSTCORE_INLINE void Load(std::type_identity_t<R>& dst, hc::UbPointer from, \
                            const Rest&... rest) {                            \
    LoadAlign<T, HOSTCORE_OPTIONS>(dst, from, rest...);                       \
  }                                                                           \
  template <class T, __VA_ARGS__, hc::AnyRegister R, class... Rest>           \
  HOSTCORE_INLINE void Store(hc::UbPointer to, const Rest&... rest) {         \
    StoreAlign<T, HOSTCORE_OPTIONS>(to, rest...);                             \
  }
#define HOSTCORE_OPTIONS first
HOSTCORE_NAMING_REGISTER(LoadAlign, StoreAlign, auto first)
HOSTCORE_NAMING_REGISTER(DataCopy, DataCopy, auto first)
#undef HOSTCORE_OPTIONS
#define HOSTCORE_OPTIONS first, second
HOSTCORE_NAMING_REGISTER(LoadAlign, StoreAlign, auto first, auto second)
HOSTCORE_NAMING_REGISTER(DataCopy, DataCopy, auto first, auto second)
#undef HOSTCORE_OPTIONS
#undef HOSTCORE_NAMING_REGISTER

template <class T = DefaultType, auto... options, hc::AnyRegister D, hc::AnyRegister S>
HOSTCORE_INLINE void Copy(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) {
  Move<T, options...>(dst, src, mask, site);
}
template <class..., hc::AnyRegister D, hc::AnyRegister S>
HOSTCORE_INLINE void Copy(D& dst, const S& src, HOSTCORE_SITE) {
  Move(dst, src, site);
}
template <class T = DefaultType, class U = DefaultType, auto... options, hc::AnyRegister D,
          hc::AnyRegister A, hc::AnyRegister B>
HOSTCORE_INLINE void FusedExpSub(D& dst, const A& a, const B& b, const MaskReg& mask,
                                 HOSTCORE_SITE) {
  ExpSub<T, U, options...>(dst, a, b, mask, site);
}
template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class..., hc::AnyRegister A,
          hc::AnyScalar B>
HOSTCORE_INLINE void CompareScalar(MaskReg& dst, const A& a, B b, const MaskReg& mask,
                                   HOSTCORE_SITE) {
  Compares<T, mode>(dst, a, b, mask, site);
}
template <class T0 = DefaultType, class T1 = DefaultType, class T2 = DefaultType, auto... options,
          hc::AnyRegister D, hc::AnyRegister S>
void FusedMulsCast(D& dst, const S& src, float scalar, const MaskReg& mask, HOSTCORE_SITE) {
  MulsCast<T0, T1, T2, options...>(dst, src, scalar, mask, site);
}
inline void Copy(MaskReg& dst, const MaskReg& src) { dst = src; }
template <class...>
void DataCopyGather(hc::RegisterRef dst, hc::UbPointer from, hc::RegisterRef index,
                    const MaskReg& mask) {
  Gather(dst, from, index, mask);
}
template <class...>
void DataCopyGatherB(hc::RegisterRef dst, hc::UbPointer from, hc::RegisterRef index,
                     const MaskReg& mask) {
  GatherB(dst, from, index, mask);
}
template <class...>
void DataCopyScatter(hc::UbPointer to, hc::RegisterRef src, hc::RegisterRef index,
                     const MaskReg& mask) {
  Scatter(to, src, index, mask);
}

#define HOSTCORE_OLDER_REDUCTIONS(Kind, KIND)                                                   \
  template <class T = DefaultType, class U = DefaultType, auto... options, hc::AnyRegister D,   \
            hc::AnyRegister S>                                                                  \
  HOSTCORE_INLINE void Reduce##Kind(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) { \
    Reduce<ReduceType::KIND, T, U, options...>(dst, src, mask, site);                           \
  }                                                                                             \
  template <class T, MaskMergeMode mode, class..., hc::AnyRegister D, hc::AnyRegister S>        \
  HOSTCORE_INLINE void Reduce##Kind(D& dst, const S& src, const MaskReg& mask, HOSTCORE_SITE) { \
    Reduce<ReduceType::KIND, T, T, mode>(dst, src, mask, site);                                 \
  }                                                                                             \
  template <class T = DefaultType, auto... options>                                             \
  void Reduce##Kind##WithDataBlock(hc::RegisterRef dst, hc::RegisterRef src,                    \
                                   const MaskReg& mask) {                                       \
    ReduceDataBlock<ReduceType::KIND, T, options...>(dst, src, mask);                           \
  }

HOSTCORE_OLDER_REDUCTIONS(Sum, SUM)
HOSTCORE_OLDER_REDUCTIONS(Max, MAX)
HOSTCORE_OLDER_REDUCTIONS(Min, MIN)

#undef HOSTCORE_OLDER_REDUCTIONS

}  // namespace AscendC::Reg

// It is no alias, since kernels reopen it.
namespace AscendC::MicroAPI {
using namespace Reg;
}
