#include "kernel_operator.h"

// y = x * factor, `count` floats on each core.
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, float factor, uint32_t count) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, count * sizeof(float));
  AscendC::GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + AscendC::GetBlockIdx() * count);
  yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + AscendC::GetBlockIdx() * count);
  const AscendC::LocalTensor<float> tile = buffer.Get<float>();
  AscendC::DataCopy(tile, xGm, count);
#ifndef FORGET_SYNC
  AscendC::PipeBarrier<PIPE_ALL>();
#endif
  AscendC::Muls(tile, tile, factor, static_cast<int32_t>(count));
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::DataCopy(yGm, tile, count);
}
