#include "kernel_operator.h"

using namespace AscendC;

// The cores take the tiles in turn.
template <class T, bool kHasAddend>
class KernelScaleAdd {
 public:
  __aicore__ KernelScaleAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ScaleAddTilingData& data)
      : tiling(data) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    zGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
    pipe.InitBuffer(xQueue, 2, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(zQueue, 2, tiling.tileLength * sizeof(T));
    if constexpr (kHasAddend) {
      yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
      pipe.InitBuffer(yQueue, 2, tiling.tileLength * sizeof(T));
    }
  }

  __aicore__ void Process() {
    const uint64_t tile = tiling.tileLength;
    for (uint64_t offset = GetBlockIdx() * tile; offset < tiling.totalLength;
         offset += GetBlockNum() * tile) {
      const uint32_t count =
          tiling.totalLength - offset < tile ? tiling.totalLength - offset : tile;
      CopyIn(xQueue, xGm[offset], count);
      if constexpr (kHasAddend) CopyIn(yQueue, yGm[offset], count);
      Compute(count);
      CopyOut(offset, count);
    }
  }

 private:
  using InQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ static DataCopyExtParams Bytes(uint32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
  }

  __aicore__ void CopyIn(InQueue& queue, const GlobalTensor<T>& source, uint32_t count) {
    LocalTensor<T> local = queue.AllocTensor<T>();
    DataCopyPad(local, source, Bytes(count), DataCopyPadExtParams<T>());
    queue.EnQue(local);
  }

  __aicore__ void Compute(uint32_t count) {
    LocalTensor<T> x = xQueue.DeQue<T>();
    LocalTensor<T> z = zQueue.AllocTensor<T>();
    Muls(z, x, static_cast<T>(tiling.alpha), count);
    xQueue.FreeTensor(x);
    if constexpr (kHasAddend) {
      LocalTensor<T> y = yQueue.DeQue<T>();
      PipeBarrier<PIPE_V>();
      Add(z, z, y, count);
      yQueue.FreeTensor(y);
    }
    zQueue.EnQue(z);
  }

  __aicore__ void CopyOut(uint64_t offset, uint32_t count) {
    LocalTensor<T> z = zQueue.DeQue<T>();
    DataCopyPad(zGm[offset], z, Bytes(count));
    zQueue.FreeTensor(z);
  }

  const ScaleAddTilingData& tiling;
  TPipe pipe;
  InQueue xQueue, yQueue;
  TQue<TPosition::VECOUT, 1> zQueue;
  GlobalTensor<T> xGm, yGm, zGm;
};

extern "C" __global__ __aicore__ void scale_add(GM_ADDR x, GM_ADDR y, GM_ADDR z,
                                                GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  if (TILING_KEY_IS(1)) {
    KernelScaleAdd<DTYPE_X, false>(x, y, z, data).Process();
  } else if (TILING_KEY_IS(2)) {
    KernelScaleAdd<DTYPE_X, true>(x, y, z, data).Process();
  }
}
