#pragma once

#include "kernel_operator.h"

// Moves rows of floats between one GM tensor and UB, one at a time.
template <AscendC::TPosition kPosition>
class RowQueue {
 public:
  __aicore__ RowQueue(AscendC::TPipe& pipe, GM_ADDR tensor, uint32_t columns) : columns(columns) {
    gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(tensor));
    pipe.InitBuffer(queue, 1, columns * sizeof(float));
  }

  __aicore__ AscendC::LocalTensor<float> Allocate() { return queue.template AllocTensor<float>(); }
  __aicore__ void Free(AscendC::LocalTensor<float> row) { queue.FreeTensor(row); }

  __aicore__ AscendC::LocalTensor<float> Load(uint64_t index) {
    const AscendC::LocalTensor<float> row = Allocate();
    AscendC::DataCopyPad(row, gm[index * columns], Bytes(), AscendC::DataCopyPadExtParams<float>());
    queue.EnQue(row);
    return queue.template DeQue<float>();
  }

  // Frees the row too.
  __aicore__ void Store(uint64_t index, const AscendC::LocalTensor<float>& row) {
    queue.EnQue(row);
    const AscendC::LocalTensor<float> ready = queue.template DeQue<float>();
    AscendC::DataCopyPad(gm[index * columns], ready, Bytes());
    Free(ready);
  }

 private:
  __aicore__ AscendC::DataCopyExtParams Bytes() const {
    return {1, static_cast<uint32_t>(columns * sizeof(float)), 0, 0, 0};
  }

  uint32_t columns;
  AscendC::GlobalTensor<float> gm;
  AscendC::TQue<kPosition, 1> queue;
};

using RowsIn = RowQueue<AscendC::TPosition::VECIN>;
using RowsOut = RowQueue<AscendC::TPosition::VECOUT>;
