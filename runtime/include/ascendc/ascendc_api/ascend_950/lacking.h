#pragma once

#include "ascendc_api/ascend_950/cube_loads.h"
#include "hostcore/detail/lacking.h"

// The 950's calls that hostcore lacks, as those of ../lacking.h. No source gives their rules.
namespace AscendC {

struct LoadData2dTransposeParamsV2 {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint16_t srcFracGap = 0;
  uint8_t addrMode = 0;
};

template <class T, std::same_as<LoadData2dTransposeParamsV2> Params>
void LoadDataWithTranspose(const LocalTensor<T>&, const LocalTensor<T>&, const Params&,
                           HOSTCORE_SITE) {
  hc::lack("LoadDataWithTranspose with LoadData2dTransposeParamsV2", site);
}

template <class T, bool enableSmallC0, class Params>
requires std::same_as<Params, Nd2NzParams> || std::same_as<Params, Dn2NzParams>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,
              HOSTCORE_SITE) {
  if (enableSmallC0) hc::lack("DataCopy with enableSmallC0", site);
  DataCopy(dst, src, params, site);
}

HOSTCORE_LACKED(void, DataCopyL1ToUB)
HOSTCORE_LACKED(uint32_t, GetRuntimeUBSize)
HOSTCORE_LACKED(void*, GetSsbufBaseAddr)

}  // namespace AscendC

#define __ssbuf__
