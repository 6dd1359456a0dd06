// x = x1 + x2, rstd = 1 / sqrt(mean(x * x) + epsilon), and y = x * rstd * gamma, row by row. It is
// written to be short: barriers stand where a fast kernel would have queues.

#include "kernel_operator.h"

using namespace AscendC;

class RowNorm {
 public:
  __aicore__ RowNorm(TPipe& pipe, uint32_t tileLength) {
    pipe.InitBuffer(buffer_, 3 * tileLength * sizeof(float));
    sum_ = buffer_.Get<float>();
    other_ = sum_[tileLength];
    work_ = sum_[2 * tileLength];
  }

  __aicore__ void LoadSum(GM_ADDR x1, GM_ADDR x2, uint64_t offset, uint32_t count) {
    Load(sum_, x1, offset, count);
    Load(other_, x2, offset, count);
    Add(sum_, sum_, other_, count);
  }

  // Stores the sum, and gives the total of its squares.
  __aicore__ float KeepSum(GM_ADDR x, uint64_t offset, uint32_t count) {
    Store(x, offset, sum_, count);
    Mul(other_, sum_, sum_, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(other_, other_, work_, count);
    PipeBarrier<PIPE_ALL>();
    return other_.GetValue(0);
  }

  __aicore__ float KeepRstd(GM_ADDR rstd, uint64_t row, float variance) {
    const float value = 1 / sqrt(variance);
    work_.SetValue(0, value);
    Store(rstd, row, work_, 1);
    return value;
  }

  __aicore__ void Scale(GM_ADDR y, uint64_t offset, GM_ADDR gamma, uint64_t column, uint32_t count,
                        float rstd) {
    Load(other_, gamma, column, count);
    Muls(sum_, sum_, rstd, count);
    PipeBarrier<PIPE_V>();
    Mul(sum_, sum_, other_, count);
    Store(y, offset, sum_, count);
  }

 private:
  __aicore__ static GlobalTensor<float> At(GM_ADDR address, uint64_t offset) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address) + offset);
    return tensor;
  }

  __aicore__ static void Load(const LocalTensor<float>& to, GM_ADDR from, uint64_t offset,
                              uint32_t count) {
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to, At(from, offset), DataCopyExtParams{1, count * 4, 0, 0, 0},
                DataCopyPadExtParams<float>{});
    PipeBarrier<PIPE_ALL>();
  }

  __aicore__ static void Store(GM_ADDR to, uint64_t offset, const LocalTensor<float>& from,
                               uint32_t count) {
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(At(to, offset), from, DataCopyExtParams{1, count * 4, 0, 0, 0});
  }

  TBuf<TPosition::VECCALC> buffer_;
  LocalTensor<float> sum_, other_, work_;
};

extern "C" __global__ __aicore__ void add_rms_norm(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                                   GM_ADDR rstd, GM_ADDR x, GM_ADDR workspace,
                                                   GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  TPipe pipe;
  RowNorm norm(pipe, data.tileLength);
  const uint64_t columns = data.columns;
  const float perColumn = 1.0F / static_cast<int64_t>(columns);
  for (uint64_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
    const uint64_t start = row * columns;
    if (TILING_KEY_IS(1)) {
      norm.LoadSum(x1, x2, start, columns);
      const float squares = norm.KeepSum(x, start, columns);
      const float scale = norm.KeepRstd(rstd, row, squares * perColumn + data.epsilon);
      norm.Scale(y, start, gamma, 0, columns, scale);
    } else if (TILING_KEY_IS(2)) {
      float squares = 0;
      for (uint64_t at = 0; at < columns; at += data.tileLength) {
        const uint32_t count = columns - at < data.tileLength ? columns - at : data.tileLength;
        norm.LoadSum(x1, x2, start + at, count);
        squares += norm.KeepSum(x, start + at, count);
      }
      const float scale = norm.KeepRstd(rstd, row, squares * perColumn + data.epsilon);
      for (uint64_t at = 0; at < columns; at += data.tileLength) {
        const uint32_t count = columns - at < data.tileLength ? columns - at : data.tileLength;
        norm.LoadSum(x1, x2, start + at, count);
        norm.Scale(y, start + at, gamma, at, count, scale);
      }
    }
  }
}
