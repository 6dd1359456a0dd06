#pragma once

#include "../common/rows.h"
#include "../common/slices.h"

// Symmetric int8 quantisation with a scale for each row: scale = max|x| / 127, q = round(x /
// scale).
namespace examples {

template <class T>
RowTiling TileQuantize(uint32_t rows, uint32_t columns,
                       const hostcore::Chip& chip = hostcore::default_chip()) {
  return TileRows(rows, columns, sizeof(T), 2 * sizeof(T) + 4 + 2 * sizeof(float) + 3, chip);
}

template <class T>
class KernelQuantize {
 public:
  __aicore__ KernelQuantize(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR q, GM_ADDR scales,
                            const RowTiling& given)
      : tiling(given), bytePitch((given.columns + 31) / 32 * 32) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    qGm.SetGlobalBuffer(reinterpret_cast<__gm__ int8_t*>(q));
    scaleGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(scales));
    pipe.InitBuffer(xQueue, 2, tiling.rowsPerTile * tiling.pitch * sizeof(T));
    pipe.InitBuffer(qQueue, 2, tiling.rowsPerTile * bytePitch);
    pipe.InitBuffer(scaleBuffer, tiling.rowsPerTile * sizeof(float));
    pipe.InitBuffer(wideBuffer, tiling.pitch * sizeof(float));
    pipe.InitBuffer(rowBuffer, tiling.pitch * sizeof(float));
    pipe.InitBuffer(halfBuffer, tiling.pitch * sizeof(half));
  }

  __aicore__ void CopyIn(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<T> x = xQueue.AllocTensor<T>();
    LoadRows(x, xGm, first, rows, tiling);
    xQueue.EnQue(x);
  }

  __aicore__ void Compute(uint32_t rows) {
    AscendC::LocalTensor<T> x = xQueue.DeQue<T>();
    AscendC::LocalTensor<int8_t> q = qQueue.AllocTensor<int8_t>();
    for (uint32_t i = 0; i < rows; ++i) {
      scaleBuffer.Get<float>().SetValue(i, QuantizeRow(q[i * bytePitch], x[i * tiling.pitch]));
    }
    qQueue.EnQue(q);
    xQueue.FreeTensor(x);
  }

  __aicore__ void CopyOut(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<int8_t> q = qQueue.DeQue<int8_t>();
    StoreRows(qGm, q, first, rows, tiling);
    qQueue.FreeTensor(q);
    // The scalar unit wrote the scales, and will write the next tile's, so no queue orders this.
    Sync<AscendC::HardEvent::S_MTE3>();
    Store(scaleGm[first], scaleBuffer.Get<float>(), rows);
    Sync<AscendC::HardEvent::MTE3_S>();
  }

 private:
  // Returns the scale.
  __aicore__ float QuantizeRow(const AscendC::LocalTensor<int8_t>& q,
                               const AscendC::LocalTensor<T>& x) {
    using namespace AscendC;
    const uint32_t count = tiling.columns;
    const LocalTensor<float> row = rowBuffer.Get<float>();
    const LocalTensor<half> halves = halfBuffer.Get<half>();

    const LocalTensor<float> values = AsFloats(x, wideBuffer.Get<float>(), count);
    Abs(row, values, count);
    PipeBarrier<PIPE_V>();
    ReduceMax(row, row, row, count);
    const float largest = ReadResult(row);
    Muls(row, values, largest > 0 ? 127 / largest : 0, count);
    PipeBarrier<PIPE_V>();
    // No Cast goes from float to int8. Rounding before the way through half makes it round once.
    Cast(row, row, RoundMode::CAST_RINT, count);
    PipeBarrier<PIPE_V>();
    Cast(halves, row, RoundMode::CAST_NONE, count);
    PipeBarrier<PIPE_V>();
    Cast(q, halves, RoundMode::CAST_RINT, count);
    PipeBarrier<PIPE_V>();
    return largest / 127;
  }

  RowTiling tiling;
  uint32_t bytePitch;
  AscendC::GlobalTensor<T> xGm;
  AscendC::GlobalTensor<int8_t> qGm;
  AscendC::GlobalTensor<float> scaleGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> qQueue;
  AscendC::TBuf<AscendC::TPosition::VECCALC> scaleBuffer, wideBuffer, rowBuffer, halfBuffer;
};

template <class T>
__global__ __aicore__ void quantize_kernel(GM_ADDR x, GM_ADDR q, GM_ADDR scales, RowTiling tiling) {
  AscendC::TPipe pipe;
  KernelQuantize<T> kernel(pipe, x, q, scales, tiling);
  ProcessTiles(kernel, tiling);
}

}  // namespace examples
