// Block b fills its share of z with b * step.

#include "kernel_operator.h"
#include "ramp_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void ramp_custom(GM_ADDR z, RampTiling tiling) {
  GlobalTensor<int32_t> zGm;
  zGm.SetGlobalBuffer((__gm__ int32_t*)z + GetBlockIdx() * tiling.blockLength, tiling.blockLength);
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, tiling.blockLength * sizeof(int32_t));

  LocalTensor<int32_t> values = queue.AllocTensor<int32_t>();
  Duplicate(values, static_cast<int32_t>(GetBlockIdx()) * tiling.step, tiling.blockLength);
  queue.EnQue(values);
  values = queue.DeQue<int32_t>();
  DataCopy(zGm, values, tiling.blockLength);
  queue.FreeTensor(values);
}
