#pragma once

#include "elementwise/tiles.h"

namespace hostcore::kernels {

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
    // The last call may still be using the scratch.
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Ceil(y, x, scratch.Get<uint8_t>(), count);
    outQueue.EnQue(y);
    xQueue.FreeTensor(x);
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

}  // namespace hostcore::kernels
