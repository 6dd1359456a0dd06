#include "kernel_operator.h"
#include "weights.h"

// The kernels that models use, as an NPU programmer writes them: a row at a time through
// double-buffered queues, computed in float. contests.py lists them in the order of Work.
namespace {

using namespace AscendC;

enum class Work { Sum, Max, Softmax, Silu, Gelu, RmsNorm, LayerNorm, Rotary, RunningMax };

template <class T>
class RowKernel {
 public:
  __aicore__ RowKernel(TPipe& pipe, Work work, GM_ADDR weights, int32_t columns)
      : work_(work), columns_(columns) {
    pipe.InitBuffer(in_, 2, columns * sizeof(T));
    pipe.InitBuffer(out_, 2, columns * sizeof(T));
    TBuf<> floats;
    pipe.InitBuffer(floats, 3 * columns * sizeof(float));
    wide_ = floats.Get<float>();
    spare_ = wide_[columns];
    work_space_ = spare_[columns];
    if (work < Work::RmsNorm || work > Work::Rotary) return;
    first_ = LoadWeights<T>(pipe, weights, columns);
    second_ = first_[columns];
  }

  __aicore__ void Row(const GlobalTensor<T>& x, const GlobalTensor<T>& y, int64_t row) {
    LocalTensor<T> in = in_.AllocTensor<T>();
    DataCopy(in, x[row * columns_], columns_);
    in_.EnQue(in);

    in = in_.DeQue<T>();
    LocalTensor<T> out = out_.AllocTensor<T>();
    const int32_t results = work_ <= Work::Max ? 1 : columns_;
    if constexpr (std::is_same_v<T, float>) {
      Compute(out, in);
    } else {
      Cast(wide_, in, RoundMode::CAST_NONE, columns_);
      Compute(wide_, wide_);
      Cast(out, wide_, RoundMode::CAST_RINT, results);
    }
    out_.EnQue(out);
    in_.FreeTensor(in);

    out = out_.DeQue<T>();
    DataCopyPad(y[row * results], out, DataCopyExtParams(1, results * sizeof(T), 0, 0, 0));
    out_.FreeTensor(out);
  }

 private:
  __aicore__ float SumOf(const LocalTensor<float>& x) {
    ReduceSum(work_space_, x, work_space_[8], columns_);
    return work_space_.GetValue(0);
  }

  __aicore__ void Normalize(const LocalTensor<float>& y, const LocalTensor<float>& x) {
    Mul(spare_, x, x, columns_);
    Muls(y, x, 1 / sqrt(SumOf(spare_) / columns_ + 1e-5F), columns_);
    Mul(y, y, first_, columns_);
  }

  __aicore__ void Compute(const LocalTensor<float>& y, const LocalTensor<float>& x) {
    const int32_t n = columns_;
    switch (work_) {
      case Work::Sum:
        return ReduceSum(y, x, work_space_, n);
      case Work::Max:
        return ReduceMax(y, x, work_space_, n);
      case Work::Softmax:
        ReduceMax(spare_, x, work_space_, n);
        Adds(y, x, -spare_.GetValue(0), n);
        Exp(y, y, n);
        return Muls(y, y, 1 / SumOf(y), n);
      case Work::Silu:
        Muls(spare_, x, -1.0F, n);
        Exp(spare_, spare_, n);
        Adds(spare_, spare_, 1.0F, n);
        return Div(y, x, spare_, n);
      case Work::Gelu:
        return AscendC::Gelu(y, x, n);
      case Work::RmsNorm:
        return Normalize(y, x);
      case Work::LayerNorm:
        Adds(y, x, -SumOf(x) / n, n);
        Normalize(y, y);
        return Add(y, y, second_, n);
      case Work::Rotary:
        Muls(spare_, x[n / 2], -1.0F, n / 2);
        Adds(spare_[n / 2], x, 0.0F, n / 2);
        Mul(spare_, spare_, second_, n);
        Mul(y, x, first_, n);
        return Add(y, y, spare_, n);
      case Work::RunningMax:
        float most = x.GetValue(0);
        for (int32_t i = 0; i < n; ++i) {
          const float value = x.GetValue(i);
          most = value > most ? value : most;
          y.SetValue(i, most);
        }
    }
  }

  Work work_;
  int32_t columns_;
  TQue<TPosition::VECIN, 1> in_;
  TQue<TPosition::VECOUT, 1> out_;
  LocalTensor<float> wide_, spare_, work_space_, first_, second_;
};

}  // namespace

template <class T>
__global__ __aicore__ void row_kernel(GM_ADDR x, GM_ADDR weights, GM_ADDR y, int32_t rows,
                                      int32_t columns, int32_t work) {
  TPipe pipe;
  RowKernel<T> kernel(pipe, static_cast<Work>(work), weights, columns);
  GlobalTensor<T> from, to;
  from.SetGlobalBuffer((__gm__ T*)x);
  to.SetGlobalBuffer((__gm__ T*)y);
  const int64_t share = DivCeil(rows, GetBlockNum());
  for (int64_t row = GetBlockIdx() * share; row < min(rows, (GetBlockIdx() + 1) * share); ++row)
    kernel.Row(from, to, row);
}
