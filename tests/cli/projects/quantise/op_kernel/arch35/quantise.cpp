#include "kernel_operator.h"

using namespace AscendC;

// 32 floats to the output's 8-bit type.
extern "C" __global__ __aicore__ void quantise(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
  GlobalTensor<DTYPE_X> in;
  GlobalTensor<DTYPE_Y> out;
  in.SetGlobalBuffer((__gm__ DTYPE_X*)x);
  out.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
  const LocalTensor<DTYPE_X> wide(TPosition::VECIN, 0, 32);
  const LocalTensor<DTYPE_Y> narrow(TPosition::VECOUT, 256, 32);
  DataCopy(wide, in, 32);
  PipeBarrier<PIPE_ALL>();
  Cast(narrow, wide, ORIG_DTYPE_Y == DT_HIFLOAT8 ? RoundMode::CAST_ROUND : RoundMode::CAST_RINT,
       32);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, narrow, 32);
}
