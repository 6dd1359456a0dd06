#include "kernel_operator.h"

// y = x * factor, where the tiling is the count of floats and then the factor.
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
  const int32_t count = reinterpret_cast<__gm__ int32_t*>(tiling)[0];
  const int32_t factor = reinterpret_cast<__gm__ int32_t*>(tiling)[1];
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, count * sizeof(float));
  AscendC::GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  const AscendC::LocalTensor<float> tile = buffer.Get<float>();
  AscendC::DataCopy(tile, xGm, count);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::Muls(tile, tile, static_cast<float>(factor), count);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::DataCopy(yGm, tile, count);
}
