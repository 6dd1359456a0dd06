#pragma once

#include <algorithm>

#include "kernel_operator.h"

// y[i] = table[indices[i]] on the Ascend 950, where threads reach GM through plain pointers. Every
// index has to name an element.
namespace examples {

inline constexpr uint32_t kGatherThreads = 1024;

template <class T>
__simt_vf__ __aicore__ LAUNCH_BOUND(kGatherThreads) inline void GatherElements(
    __gm__ T* y, __gm__ const T* table, __gm__ const int32_t* indices, uint32_t count) {
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) y[i] = table[indices[i]];
}

template <class T>
__global__ __aicore__ void simt_gather_kernel(GM_ADDR table, GM_ADDR indices, GM_ADDR y,
                                              uint32_t count) {
  const uint32_t share = AscendC::DivCeil(count, AscendC::GetBlockNum());
  const uint32_t first = std::min<uint32_t>(count, AscendC::GetBlockIdx() * share);
  asc_vf_call<GatherElements<T>>(dim3{kGatherThreads}, (__gm__ T*)y + first, (__gm__ T*)table,
                                 (__gm__ int32_t*)indices + first, std::min(share, count - first));
}

}  // namespace examples
