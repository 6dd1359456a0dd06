// z = x + y over 8 x 2048 halves, in double-buffered tiles.

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kBlockLength = 2048;
constexpr uint32_t kTileLength = 128;

class KernelAdd {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
    const int64_t start = GetBlockIdx() * kBlockLength;
    xGm.SetGlobalBuffer((__gm__ half*)x + start, kBlockLength);
    yGm.SetGlobalBuffer((__gm__ half*)y + start, kBlockLength);
    zGm.SetGlobalBuffer((__gm__ half*)z + start, kBlockLength);
    pipe.InitBuffer(xQueue, 2, kTileLength * sizeof(half));
    pipe.InitBuffer(yQueue, 2, kTileLength * sizeof(half));
    pipe.InitBuffer(zQueue, 2, kTileLength * sizeof(half));
  }

  __aicore__ inline void Process() {
    for (uint32_t offset = 0; offset < kBlockLength; offset += kTileLength) {
      CopyIn(offset);
      Compute();
      CopyOut(offset);
    }
  }

 private:
  __aicore__ inline void CopyIn(uint32_t offset) {
    LocalTensor<half> x = xQueue.AllocTensor<half>();
    LocalTensor<half> y = yQueue.AllocTensor<half>();
    DataCopy(x, xGm[offset], kTileLength);
    DataCopy(y, yGm[offset], kTileLength);
    xQueue.EnQue(x);
    yQueue.EnQue(y);
  }

  __aicore__ inline void Compute() {
    LocalTensor<half> x = xQueue.DeQue<half>();
    LocalTensor<half> y = yQueue.DeQue<half>();
    LocalTensor<half> z = zQueue.AllocTensor<half>();
    Add(z, x, y, kTileLength);
    zQueue.EnQue(z);
    xQueue.FreeTensor(x);
    yQueue.FreeTensor(y);
  }

  __aicore__ inline void CopyOut(uint32_t offset) {
    LocalTensor<half> z = zQueue.DeQue<half>();
    DataCopy(zGm[offset], z, kTileLength);
    zQueue.FreeTensor(z);
  }

  TPipe pipe;
  TQue<TPosition::VECIN, 1> xQueue, yQueue;
  TQue<TPosition::VECOUT, 1> zQueue;
  GlobalTensor<half> xGm, yGm, zGm;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
  KernelAdd op;
  op.Init(x, y, z);
  op.Process();
}

#ifndef ASCENDC_CPU_DEBUG
void add_custom_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* y, uint8_t* z) {
  add_custom<<<blockDim, nullptr, stream>>>(x, y, z);
}
#endif
