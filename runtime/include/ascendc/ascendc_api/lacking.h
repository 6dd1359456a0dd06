#pragma once

#include "ascendc_api/constants.h"
#include "hostcore/detail/lacking.h"

// Calls that Ascend C has and hostcore lacks. A kernel that only mentions one builds; one that
// reaches it stops with `unsupported`.
namespace AscendC {

enum class AtomicDtype {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp { ATOMIC_SUM };

struct LoadDataRepeatParam {
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
};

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
HOSTCORE_LACKED(void, InitDetermineComputeWorkspace)
HOSTCORE_LACKED(void, WaitPreBlock)
HOSTCORE_LACKED(void, NotifyNextBlock)
HOSTCORE_LACKED(void, SetStoreAtomicConfig)
HOSTCORE_LACKED(void, GetStoreAtomicConfig)
HOSTCORE_LACKED(void, LoadUnzipIndex)
HOSTCORE_LACKED(void, LoadDataUnzip)
HOSTCORE_LACKED(int64_t, GetProgramCounter)

}  // namespace AscendC

namespace ascendc_undocumented {

// Samples of 2023 use this name, and nothing says whether it is a type or a function, or what it
// gives. It builds as either, and stops a kernel that gives it a value or takes one from it.
struct ParamOffset {
  ParamOffset() = default;
  ParamOffset(hostcore::detail::AnyArgument first, HOSTCORE_FOUR_MORE, HOSTCORE_FOUR_MORE) {
    hostcore::detail::lack("ParamOffset", first.site);
  }
  operator uint32_t() const {
    hostcore::detail::lack("ParamOffset", hostcore::detail::Site::nowhere());
  }
};

}  // namespace ascendc_undocumented
