#pragma once

#include "../common/rows.h"

// y = softmax(x) along each row, computed in float.
namespace examples {

template <class T>
RowTiling TileSoftmax(uint32_t rows, uint32_t columns,
                      const hostcore::Chip& chip = hostcore::default_chip()) {
  return TileRows(rows, columns, sizeof(T), 4 * sizeof(T) + sizeof(float) + 1, chip);
}

template <class T>
class KernelSoftmax : public RowKernel<T, KernelSoftmax<T>> {
 public:
  using RowKernel<T, KernelSoftmax>::RowKernel;

  __aicore__ void ComputeRow(const AscendC::LocalTensor<T>& y, const AscendC::LocalTensor<T>& x) {
    using namespace AscendC;
    const uint32_t count = this->tiling.columns;
    const LocalTensor<float> row = this->rowBuffer.template Get<float>();
    const LocalTensor<float> work = this->workBuffer.template Get<float>();
    const LocalTensor<float> result = this->resultBuffer.template Get<float>();

    // Taking away the largest value first keeps Exp from overflowing.
    const LocalTensor<float> values = AsFloats(x, row, count);
    ReduceMax(result, values, work, count);
    Adds(row, values, -ReadResult(result), count);
    PipeBarrier<PIPE_V>();
    Exp(row, row, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(result, row, work, count);
    const float scale = 1.0F / ReadResult(result);
    if constexpr (std::is_same_v<T, float>) {
      Muls(y, row, scale, count);
    } else {
      Muls(row, row, scale, count);
      PipeBarrier<PIPE_V>();
      Cast(y, row, RoundMode::CAST_NONE, count);
    }
  }
};

template <class T>
__global__ __aicore__ void softmax_kernel(GM_ADDR x, GM_ADDR y, RowTiling tiling) {
  AscendC::TPipe pipe;
  KernelSoftmax<T> kernel(pipe, x, y, tiling);
  ProcessTiles(kernel, tiling);
}

}  // namespace examples
