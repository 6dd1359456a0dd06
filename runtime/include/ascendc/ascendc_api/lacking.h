#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/lacking.h"

// Calls that Ascend C has and hostcore lacks. A kernel that only mentions one builds; one that
// reaches it stops with `unsupported`.
namespace AscendC {

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

struct LoadDataRepeatParam {
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
};

HOSTCORE_LACKED(void, SetLoopModePara)
HOSTCORE_LACKED(void, ResetLoopModePara)
HOSTCORE_LACKED(void, SetLoadDataBoundary)
HOSTCORE_LACKED(void, SetLoadDataRepeat)
HOSTCORE_LACKED(void, LoadDataWithSparse)
HOSTCORE_LACKED(void, MmadWithSparse)
HOSTCORE_LACKED(void, LoadImageToLocal)
HOSTCORE_LACKED(void, SetAippFunctions)
HOSTCORE_LACKED(void, SetFixPipeClipRelu)
HOSTCORE_LACKED(void, SetFixPipeAddr)
HOSTCORE_LACKED(void, BilinearInterpolation)
HOSTCORE_LACKED(void, VectorPadding)
HOSTCORE_LACKED(void, DataCopyTranspose)
HOSTCORE_LACKED(void, Lgamma)
HOSTCORE_LACKED(void, Digamma)
HOSTCORE_LACKED(void, SoftmaxFlashV3)
HOSTCORE_LACKED(bool, AdjustSoftMaxRes)
HOSTCORE_LACKED(void, ReduceXorSum)

}  // namespace AscendC
