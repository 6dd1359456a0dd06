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

HOSTCORE_OLDER(DataCopy, LoadAlign, hc::RegisterRef)
HOSTCORE_OLDER(DataCopy, LoadAlign, MaskReg&)
HOSTCORE_OLDER(DataCopy, StoreAlign, hc::UbPointer)
HOSTCORE_OLDER(DataCopyUnAlignPre, LoadUnAlignPre, UnalignReg&)
HOSTCORE_OLDER(DataCopyUnAlign, LoadUnAlign, hc::RegisterRef)
HOSTCORE_OLDER(DataCopyUnAlign, StoreUnAlign, hc::UbPointer)
HOSTCORE_OLDER(DataCopyUnAlignPost, StoreUnAlignPost, hc::UbPointer)
HOSTCORE_OLDER(GatherMask, Squeeze, hc::RegisterRef)
HOSTCORE_OLDER(Copy, Move, hc::RegisterRef)
HOSTCORE_OLDER(AddCarryOut, Add, MaskReg&)
HOSTCORE_OLDER(AddCarryOuts, AddC, MaskReg&)
HOSTCORE_OLDER(SubCarryOut, Sub, MaskReg&)
HOSTCORE_OLDER(SubCarryOuts, SubC, MaskReg&)

#undef HOSTCORE_OLDER

template <class T = DefaultType, class U = DefaultType, auto... options>
void FusedExpSub(hc::RegisterRef dst, hc::RegisterRef a, hc::RegisterRef b, const MaskReg& mask) {
  ExpSub<T, U, options...>(dst, a, b, mask);
}
template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class...>
void CompareScalar(MaskReg& dst, hc::RegisterRef a, hc::RegisterScalar b, const MaskReg& mask) {
  Compares<T, mode>(dst, a, b, mask);
}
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

#define HOSTCORE_OLDER_REDUCTIONS(Kind, KIND)                                        \
  template <class T = DefaultType, class U = DefaultType, auto... options>           \
  void Reduce##Kind(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) { \
    Reduce<ReduceType::KIND, T, U, options...>(dst, src, mask);                      \
  }                                                                                  \
  template <class T, MaskMergeMode mode>                                             \
  void Reduce##Kind(hc::RegisterRef dst, hc::RegisterRef src, const MaskReg& mask) { \
    Reduce<ReduceType::KIND, T, T, mode>(dst, src, mask);                            \
  }                                                                                  \
  template <class T = DefaultType, auto... options>                                  \
  void Reduce##Kind##WithDataBlock(hc::RegisterRef dst, hc::RegisterRef src,         \
                                   const MaskReg& mask) {                            \
    ReduceDataBlock<ReduceType::KIND, T, options...>(dst, src, mask);                \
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
