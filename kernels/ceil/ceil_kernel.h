#pragma once

#include "elementwise/tiles.h"

namespace hostcore::kernels {
// The library holds a build for the 950 beside the one for other chips.
#if __CCE_AICORE__ == 310
inline namespace in_registers {
#else
inline namespace in_ub {
#endif

// y = ceil(x), with the scratch that the host planned.
template <class T>
class KernelCeil {
 public:
  __aicore__ KernelCeil(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y,
                        const ElementwiseTiling& tiling) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    outGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    const uint32_t tileBytes = tiling.data.tileDataNum * sizeof(T);
    pipe.InitBuffer(xQueue, tiling.buffers, tileBytes);
    pipe.InitBuffer(outQueue, tiling.buffers, tileBytes);
    pipe.InitBuffer(scratch, tiling.scratchBytes);
  }

  template <auto Load>
  __aicore__ void CopyIn(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
    Load(x, xGm[offset], count);
    xQueue.EnQue(x);
  }

  __aicore__ void Compute(uint32_t count) {
    AscendC::LocalTensor<T> x = xQueue.DeQue<T>();
    AscendC::LocalTensor<T> y = outQueue.AllocTensor<T>();
    RoundUp(y, x, count);
    outQueue.EnQue(y);
    xQueue.FreeTensor(x);
  }

  __aicore__ void RoundUp(const AscendC::LocalTensor<T>& y, const AscendC::LocalTensor<T>& x,
                          uint32_t count) {
#if __CCE_AICORE__ == 310
    // A register's worth at a time, in the element's own type, and with no scratch.
    AscendC::Truncate<T, AscendC::RoundMode::CAST_CEIL>(y, x, count);
#else
    // The last call may still be using the scratch.
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Ceil(y, x, scratch.Get<uint8_t>(), count);
#endif
  }

  __aicore__ void CopyOut(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> y = outQueue.DeQue<T>();
    StoreTile(outGm[offset], y, count);
    outQueue.FreeTensor(y);
  }

  AscendC::GlobalTensor<T> xGm, outGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
  AscendC::TBuf<AscendC::TPosition::VECCALC> scratch;
};

template <class T>
__global__ __aicore__ void ceil_kernel(GM_ADDR x, GM_ADDR y, ElementwiseTiling tiling) {
  AscendC::TPipe pipe;
  KernelCeil<T> kernel(pipe, x, y, tiling);
  TileLoop<T, KernelCeil<T>>(kernel, tiling).Run();
}

}  // inline namespace
}  // namespace hostcore::kernels
