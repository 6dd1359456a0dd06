#include "row_queue.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void row_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                               GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto columns = static_cast<int32_t>(data.columns);
  TPipe pipe;
  RowsIn inputs(pipe, x, columns), gammas(pipe, gamma, columns);
  RowsOut outputs(pipe, y, columns);
  TBuf<TPosition::VECCALC> sumBuffer, workBuffer;
  pipe.InitBuffer(sumBuffer, 32);
  pipe.InitBuffer(workBuffer, columns * sizeof(float));
  const LocalTensor<float> sum = sumBuffer.Get<float>();
  const LocalTensor<float> weights = gammas.Load(0);

  for (uint64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const LocalTensor<float> input = inputs.Load(row);
    const LocalTensor<float> output = outputs.Allocate();
    Mul(output, input, input, columns);
    PipeBarrier<PIPE_V>();
    ReduceSum(sum, output, workBuffer.Get<float>(), columns);
    SetFlag<HardEvent::V_S>(EVENT_ID0);
    WaitFlag<HardEvent::V_S>(EVENT_ID0);
    const float meanSquare = sum.GetValue(0) / static_cast<float>(columns);
    Muls(output, input, 1.0F / sqrt(meanSquare + data.epsilon), columns);
    PipeBarrier<PIPE_V>();
    Mul(output, output, weights, columns);
    inputs.Free(input);
    outputs.Store(row, output);
  }
  gammas.Free(weights);
}
