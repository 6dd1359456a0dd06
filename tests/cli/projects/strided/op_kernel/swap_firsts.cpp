#include "kernel_operator.h"

extern "C" __global__ __aicore__ void swap_firsts(GM_ADDR a, GM_ADDR b, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<int32_t> first, second;
  first.SetGlobalBuffer((__gm__ int32_t*)a);
  second.SetGlobalBuffer((__gm__ int32_t*)b);
  for (int64_t i = 0; i < data.rows * data.pitch; i += data.pitch) {
    const int32_t kept = first.GetValue(i);
    first.SetValue(i, second.GetValue(i));
    second.SetValue(i, kept);
  }
}
