#include "row_queue.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void gated_silu(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/,
                                                 GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto columns = static_cast<int32_t>(data.columns);
  TPipe pipe;
  RowsIn gates(pipe, x, columns), values(pipe, x, columns);
  RowsOut outputs(pipe, y, columns);

  for (uint64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const LocalTensor<float> gate = gates.Load(2 * row);
    const LocalTensor<float> value = values.Load(2 * row + 1);
    const LocalTensor<float> output = outputs.Allocate();
    Muls(output, gate, -1.0F, columns);
    PipeBarrier<PIPE_V>();
    Exp(output, output, columns);
    PipeBarrier<PIPE_V>();
    Adds(output, output, 1.0F, columns);
    PipeBarrier<PIPE_V>();
    Div(output, gate, output, columns);
    PipeBarrier<PIPE_V>();
    Mul(output, output, value, columns);
    gates.Free(gate);
    values.Free(value);
    outputs.Store(row, output);
  }
}
