#pragma once

#include "ascendc_api/ascend_950/cube_loads.h"
#include "ascendc_api/small_types.h"
#include "hostcore/detail/lacking.h"

// The 950's calls that hostcore lacks, as those of ../lacking.h. No source gives their rules.
namespace AscendC {

using mx_fp8_e4m3_t = fp8_e4m3fn_t;
using mx_fp8_e5m2_t = fp8_e5m2_t;

struct LoadData2DMxParams {
  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

template <class...>
void LoadData(hc::AnyArgument dst, hc::Anything, hc::Anything, const LoadData2DParamsV2&,
              const LoadData2DMxParams&) {
  hc::lack("LoadData with MX scales", dst.site);
}

HOSTCORE_LACKED(void, MmadMx)
HOSTCORE_LACKED(void, DataCopyL1ToUB)
HOSTCORE_LACKED(uint32_t, GetRuntimeUBSize)
HOSTCORE_LACKED(void*, GetSsbufBaseAddr)

}  // namespace AscendC

#define __ssbuf__
