// Keeps the values above LEAST, which the project's kernel options define.

#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void positives(GM_ADDR x, GM_ADDR y, GM_ADDR shapes,
                                                GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<int32_t> in, out;
  GlobalTensor<uint64_t> shape;
  in.SetGlobalBuffer((__gm__ int32_t*)x);
  out.SetGlobalBuffer((__gm__ int32_t*)y);
  shape.SetGlobalBuffer((__gm__ uint64_t*)shapes);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < data.length; ++i) {
    if (in.GetValue(i) > LEAST) out.SetValue(kept++, in.GetValue(i));
  }
  shape.SetValue(0, 0x80000000 | 1);
  shape.SetValue(1, kept);
  DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(out);
}
