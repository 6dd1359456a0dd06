#pragma once

#include <concepts>

#include "ascendc_api/cube.h"
#include "ascendc_api/registers.h"
#include "hostcore/detail/lacking.h"

// The 950's calls that hostcore lacks, as those of ../lacking.h. No source gives their rules.
namespace AscendC {

using mx_fp8_e4m3_t = fp8_e4m3fn_t;
using mx_fp8_e5m2_t = fp8_e5m2_t;

struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2DMxParams {
  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct Dn2NzParams {
  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
};

struct BroadcastTiling {};

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
  uint32_t stride = 0;
  uint32_t row = 0;
  uint32_t column = 0;
};

// The parameters' types are deduced, so that a list in braces stays one that hostcore has.
template <class..., class Tensor, class Source, std::same_as<LoadData2DParamsV2> Params>
void LoadData(const Tensor&, const Source&, const Params&, HOSTCORE_SITE) {
  hc::lack("LoadData with LoadData2DParamsV2", site);
}
template <class...>
void LoadData(hc::AnyArgument dst, hc::Anything, hc::Anything, const LoadData2DParamsV2&,
              const LoadData2DMxParams&) {
  hc::lack("LoadData with MX scales", dst.site);
}
template <class T, std::same_as<Dn2NzParams> Params>
void DataCopy(const LocalTensor<T>&, const GlobalTensor<T>&, const Params&, HOSTCORE_SITE) {
  hc::lack("DataCopy with Dn2NzParams", site);
}
template <class, bool, const SortConfig&>
void Sort(hc::AnyArgument dst, HOSTCORE_FOUR_MORE, hc::Anything = {}) {
  hc::lack("Sort with a SortConfig", dst.site);
}
template <class, class, bool, const SortConfig&>
void Sort(hc::AnyArgument dst, HOSTCORE_FOUR_MORE, hc::Anything = {}) {
  hc::lack("Sort with a SortConfig", dst.site);
}
template <class T, auto...>
void Broadcast(const LocalTensor<T>&, const LocalTensor<T>&, const uint32_t*, const uint32_t*,
               const BroadcastTiling*, HOSTCORE_SITE) {
  hc::lack("Broadcast with a BroadcastTiling", site);
}

HOSTCORE_LACKED(void, GetBroadcastTilingInfo)
HOSTCORE_LACKED(void, MmadMx)
HOSTCORE_LACKED(void, DataCopyL1ToUB)
HOSTCORE_LACKED_ON_TENSORS(PhiloxRandom)
HOSTCORE_LACKED_ON_TENSORS(Interleave)
HOSTCORE_LACKED_ON_TENSORS(DeInterleave)
HOSTCORE_LACKED_ON_TENSORS(Mull)
HOSTCORE_LACKED_ON_TENSORS(MulsCast)
HOSTCORE_LACKED_ON_TENSORS(FusedMulsCast)
HOSTCORE_LACKED_ON_TENSORS(Fma)
HOSTCORE_LACKED_ON_TENSORS(SinCos)
HOSTCORE_LACKED_ON_TENSORS(Hypot)
HOSTCORE_LACKED_ON_TENSORS(IsNan)
HOSTCORE_LACKED_ON_TENSORS(IsInf)
HOSTCORE_LACKED_ON_TENSORS(IsFinite)
HOSTCORE_LACKED_ON_TENSORS(Where)
HOSTCORE_LACKED_ON_TENSORS(Clamp)
HOSTCORE_LACKED_ON_TENSORS(LogicalNot)
HOSTCORE_LACKED_ON_TENSORS(LogicalAnd)
HOSTCORE_LACKED_ON_TENSORS(LogicalAnds)
HOSTCORE_LACKED_ON_TENSORS(LogicalOr)
HOSTCORE_LACKED_ON_TENSORS(LogicalOrs)
HOSTCORE_LACKED_ON_TENSORS(LogicalXor)
HOSTCORE_LACKED(uint32_t, GetRuntimeUBSize)
HOSTCORE_LACKED(void*, GetSsbufBaseAddr)

using MutexID = uint8_t;
HOSTCORE_LACKED(MutexID, AllocMutexID)
HOSTCORE_LACKED(void, ReleaseMutexID)
struct Mutex {
  HOSTCORE_LACKED(static void, Lock)
  HOSTCORE_LACKED(static void, Unlock)
};

namespace Reg {
HOSTCORE_LACKED(void, Unsqueeze)
HOSTCORE_LACKED(void, PrefixSum)
HOSTCORE_LACKED(void, MulsCast)
HOSTCORE_LACKED(void, FusedMulsCast)
HOSTCORE_LACKED(void, MaskGenWithRegTensor)
HOSTCORE_LACKED(MaskReg, MoveMask)
}  // namespace Reg

namespace Simt {
HOSTCORE_LACKED(float, Erfinv)
HOSTCORE_LACKED(float, Erfcinv)
HOSTCORE_LACKED(float, Erfcx)
HOSTCORE_LACKED(float, Sinpi)
HOSTCORE_LACKED(float, Cospi)
HOSTCORE_LACKED(float, Tanpi)
HOSTCORE_LACKED(float, Normcdf)
HOSTCORE_LACKED(float, Rcbrt)
HOSTCORE_LACKED(float, Rhypot)
}  // namespace Simt

}  // namespace AscendC

#define __ssbuf__
