// y = x * x. Each core takes one tile.

#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void square(GM_ADDR x, GM_ADDR y, uint32_t tileLength) {
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * tileLength, tileLength);
  yGm.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * tileLength, tileLength);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inQueue;
  TQue<TPosition::VECOUT, 1> outQueue;
  pipe.InitBuffer(inQueue, 1, tileLength * sizeof(float));
  pipe.InitBuffer(outQueue, 1, tileLength * sizeof(float));

  LocalTensor<float> in = inQueue.AllocTensor<float>();
  DataCopy(in, xGm, tileLength);
  inQueue.EnQue(in);

  in = inQueue.DeQue<float>();
  LocalTensor<float> out = outQueue.AllocTensor<float>();
  Mul(out, in, in, tileLength);
  outQueue.EnQue(out);
  inQueue.FreeTensor(in);

  out = outQueue.DeQue<float>();
  DataCopy(yGm, out, tileLength);
  outQueue.FreeTensor(out);
}

#ifndef ASCENDC_CPU_DEBUG
void square_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* y, uint32_t tileLength) {
  square<<<blockDim, nullptr, stream>>>(x, y, tileLength);
}
#endif
