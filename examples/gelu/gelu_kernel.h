#pragma once

#include "../common/slices.h"

// y = GELU(x), in its tanh form.
namespace examples {

template <class T>
SliceTiling TileGelu(uint64_t length, const hostcore::Chip& chip = hostcore::default_chip()) {
  return TileSlices(length, 8192 / sizeof(T), chip);
}

template <class T>
class KernelGelu {
 public:
  __aicore__ KernelGelu(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR y, const SliceTiling& tiling) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    pipe.InitBuffer(xQueue, 2, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(yQueue, 2, tiling.tileLength * sizeof(T));
  }

  __aicore__ void Process(uint64_t offset, uint32_t count) {
    CopyIn(offset, count);
    Compute(count);
    CopyOut(offset, count);
  }

 private:
  __aicore__ void CopyIn(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
    Load(x, xGm[offset], count);
    xQueue.EnQue(x);
  }

  __aicore__ void Compute(uint32_t count) {
    constexpr bool kHighPrecision = true;
    AscendC::LocalTensor<T> x = xQueue.DeQue<T>();
    AscendC::LocalTensor<T> y = yQueue.AllocTensor<T>();
    // Its scratch is the UB that the queues left, and the next tile's call uses the same.
    AscendC::Gelu<T, kHighPrecision>(y, x, count);
    AscendC::PipeBarrier<PIPE_V>();
    yQueue.EnQue(y);
    xQueue.FreeTensor(x);
  }

  __aicore__ void CopyOut(uint64_t offset, uint32_t count) {
    AscendC::LocalTensor<T> y = yQueue.DeQue<T>();
    Store(yGm[offset], y, count);
    yQueue.FreeTensor(y);
  }

  AscendC::GlobalTensor<T> xGm, yGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> yQueue;
};

template <class T>
__global__ __aicore__ void gelu_kernel(GM_ADDR x, GM_ADDR y, SliceTiling tiling) {
  AscendC::TPipe pipe;
  KernelGelu<T> kernel(pipe, x, y, tiling);
  ProcessSlice(kernel, tiling);
}

}  // namespace examples
