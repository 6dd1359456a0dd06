#pragma once

#include "ascendc_api/undocumented.h"
#include "hostcore/detail/hccl_types.h"
#include "hostcore/detail/lacking.h"
#include "kernel_tiling/mc2_tiling.h"

// Communication between devices, which hostcore lacks. Shared headers mention these names, so they
// are declared; a kernel that reaches a call stops with `unsupported`.
namespace ascendc_undocumented {

inline constexpr uint32_t HCCL_MAX_RANK_NUM = 32;

struct MemDetails {
  uint64_t size = 0;
  uint64_t addr = 0;
  uint32_t key = 0;
};

struct IbVerbsData {
  MemDetails remoteInput;
  MemDetails remoteOutput;
  MemDetails localInput;
  MemDetails localOutput;
};

struct HcclCombineOpParam {
  uint64_t workSpace = 0;
  uint64_t workSpaceSize = 0;
  uint32_t rankId = 0;
  uint32_t rankNum = 0;
  uint64_t winSize = 0;
  uint64_t windowsIn[HCCL_MAX_RANK_NUM] = {};
  uint64_t windowsOut[HCCL_MAX_RANK_NUM] = {};
  bool multiFlag = false;
  __gm__ IbVerbsData* data = nullptr;
};

}  // namespace ascendc_undocumented

namespace AscendC {

using namespace ::ascendc_hccl;

using HcclHandle = int8_t;
inline constexpr HcclHandle INVALID_HANDLE_ID = -1;
inline constexpr uint32_t HCCL_GROUP_ID_0 = 0;
enum HcclServerType : uint8_t { HCCL_SERVER_TYPE_AICPU, HCCL_SERVER_TYPE_CCU = 5 };

HOSTCORE_LACKED(__gm__ uint8_t*, GetHcclContext)
HOSTCORE_LACKED(void, SetHcclContext)

template <HcclServerType serverType = HCCL_SERVER_TYPE_AICPU, const auto&... config>
class Hccl {
 public:
  HOSTCORE_LACKED_METHOD(void, Init)
  HOSTCORE_LACKED_METHOD(void, InitV2)
  HOSTCORE_LACKED_METHOD(int32_t, SetCcTiling)
  HOSTCORE_LACKED_METHOD(int32_t, SetCcTilingV2)
  HOSTCORE_LACKED_METHOD(HcclHandle, AllReduce)
  HOSTCORE_LACKED_METHOD(HcclHandle, AllGather)
  HOSTCORE_LACKED_METHOD(HcclHandle, ReduceScatter)
  HOSTCORE_LACKED_METHOD(HcclHandle, AlltoAll)
  HOSTCORE_LACKED_METHOD(HcclHandle, AlltoAllV)
  HOSTCORE_LACKED_METHOD(HcclHandle, AlltoAllvWrite)
  HOSTCORE_LACKED_METHOD(HcclHandle, BatchWrite)
  HOSTCORE_LACKED_METHOD(void, Commit)
  HOSTCORE_LACKED_METHOD(int32_t, Wait)
  HOSTCORE_LACKED_METHOD(int32_t, Query)
  HOSTCORE_LACKED_METHOD(void, InterHcclGroupSync)
  HOSTCORE_LACKED_METHOD(void, Finalize)
  HOSTCORE_LACKED_METHOD(__gm__ uint8_t*, GetWindowsInAddr)
  HOSTCORE_LACKED_METHOD(__gm__ uint8_t*, GetWindowsOutAddr)
  HOSTCORE_LACKED_METHOD(uint32_t, GetRankId)
  HOSTCORE_LACKED_METHOD(uint32_t, GetRankDim)
};

}  // namespace AscendC
