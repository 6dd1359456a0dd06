#pragma once

#include "elementwise/tiles.h"

namespace hostcore::kernels {

// z = x + y.
template <class T>
class KernelAdd {
 public:
  __aicore__ KernelAdd(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, GM_ADDR z,
                       const ElementwiseTiling& tiling) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    outGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
    const uint32_t tileBytes = tiling.data.tileDataNum * sizeof(T);
    pipe.InitBuffer(xQueue, tiling.buffers, tileBytes);
    pipe.InitBuffer(yQueue, tiling.buffers, tileBytes);
    pipe.InitBuffer(outQueue, tiling.buffers, tileBytes);
  }

  template <auto Load>
  __aicore__ void CopyIn(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
    AscendC::LocalTensor<T> y = yQueue.AllocTensor<T>();
    Load(x, xGm[offset], count);
    Load(y, yGm[offset], count);
    xQueue.EnQue(x);
    yQueue.EnQue(y);
  }

  __aicore__ void Compute(uint32_t count) {
    AscendC::LocalTensor<T> x = xQueue.DeQue<T>();
    AscendC::LocalTensor<T> y = yQueue.DeQue<T>();
    AscendC::LocalTensor<T> z = outQueue.AllocTensor<T>();
    AscendC::Add(z, x, y, count);
    outQueue.EnQue(z);
    xQueue.FreeTensor(x);
    yQueue.FreeTensor(y);
  }

  __aicore__ void CopyOut(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> z = outQueue.DeQue<T>();
    StoreTile(outGm[offset], z, count);
    outQueue.FreeTensor(z);
  }

  AscendC::GlobalTensor<T> xGm, yGm, outGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue, yQueue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> outQueue;
};

template <class T>
__global__ __aicore__ void add_kernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, ElementwiseTiling tiling) {
  AscendC::TPipe pipe;
  KernelAdd<T> kernel(pipe, x, y, z, tiling);
  TileLoop<T, KernelAdd<T>>(kernel, tiling).Run();
}

}  // namespace hostcore::kernels
