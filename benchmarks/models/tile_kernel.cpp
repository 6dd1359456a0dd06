#include "kernel_operator.h"
#include "weights.h"

// The same operators for short rows, which an NPU programmer takes many at a time: by the library's
// calls, or by repeats that step from row to row. contests.py lists them in the order of Work.
namespace {

using namespace AscendC;

enum class Work {
  Sum,
  Max,
  Softmax,
  RmsNorm,
  Rotary,
  LibrarySoftmax,
  LibraryRmsNorm,
  LibraryLayerNorm
};

constexpr int32_t kRows = 16;
constexpr int32_t kColumns = 512;
constexpr int32_t kTile = kRows * kColumns;
constexpr int32_t kLanes = 64;  // floats in a repeat, and half of a rotary embedding's head
constexpr uint8_t kRowBlocks = kColumns / 8;
constexpr float kEpsilon = 1e-5F;

template <class T>
class TileKernel {
 public:
  __aicore__ TileKernel(TPipe& pipe, Work work, GM_ADDR weights) : work_(work) {
    pipe.InitBuffer(in_, sizeof(T) == 2 ? 2 : 1, kTile * sizeof(T));
    pipe.InitBuffer(out_, sizeof(T) == 2 ? 2 : 1, kTile * sizeof(T));
    wide_ = Take(pipe, kTile);
    spare_ = Take(pipe, kTile);
    folded_ = Take(pipe, kRows * kLanes);
    column_ = Take(pipe, kRows);
    blocks_ = Take(pipe, kRows * 8);
    first_ = LoadWeights<T>(pipe, weights, kColumns);
    second_ = first_[kColumns];
  }

  __aicore__ void Tile(const GlobalTensor<T>& x, const GlobalTensor<T>& y, int64_t tile) {
    LocalTensor<T> in = in_.AllocTensor<T>();
    DataCopy(in, x[tile * kTile], kTile);
    in_.EnQue(in);

    in = in_.DeQue<T>();
    LocalTensor<T> out = out_.AllocTensor<T>();
    const int32_t results = work_ <= Work::Max ? kRows : kTile;
    if constexpr (std::is_same_v<T, float>) {
      Compute(out, in);
    } else {
      Cast(wide_, in, RoundMode::CAST_NONE, kTile);
      const LocalTensor<float>& result = work_ <= Work::Max ? column_ : wide_;
      Compute(result, wide_);
      Cast(out, result, RoundMode::CAST_RINT, results);
    }
    out_.EnQue(out);
    in_.FreeTensor(in);

    out = out_.DeQue<T>();
    DataCopy(y[tile * results], out, results);
    out_.FreeTensor(out);
  }

 private:
  using Floats = LocalTensor<float>;

  static constexpr BinaryRepeatParams kIntoFolded{1, 1, 1, 8, 8, kRowBlocks};
  static constexpr BinaryRepeatParams kEachRowByItsBlock{1, 1, 0, kRowBlocks, kRowBlocks, 1};
  static constexpr BinaryRepeatParams kEachRowByOneRow{1, 1, 1, kRowBlocks, kRowBlocks, 0};

  static __aicore__ Floats Take(TPipe& pipe, uint32_t count) {
    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    return buffer.Get<float>();
  }

  __aicore__ void SumRows(const Floats& sums, const Floats& x) {
    Duplicate(folded_, 0.0F, kRows * kLanes);
    for (int32_t i = 0; i < kColumns; i += kLanes)
      Add(folded_, folded_, x[i], kLanes, kRows, kIntoFolded);
    WholeReduceSum(sums, folded_, kLanes, kRows, 1, 1, 8);
  }

  __aicore__ void MaxRows(const Floats& maxima, const Floats& x) {
    Max(folded_, x, x[kLanes], kLanes, kRows, {1, 1, 1, 8, kRowBlocks, kRowBlocks});
    for (int32_t i = 2 * kLanes; i < kColumns; i += kLanes)
      Max(folded_, folded_, x[i], kLanes, kRows, kIntoFolded);
    WholeReduceMax(maxima, folded_, kLanes, kRows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
  }

  __aicore__ void DivideRowsByColumn(const Floats& y, const Floats& x) {
    Brcb(blocks_, column_, kRows / 8, {1, 8});
    for (int32_t i = 0; i < kColumns; i += kLanes)
      Div(y[i], x[i], blocks_, kLanes, kRows, kEachRowByItsBlock);
  }

  __aicore__ void MultiplyRows(const Floats& y, const Floats& x, const Floats& row) {
    for (int32_t i = 0; i < kColumns; i += kLanes)
      Mul(y[i], x[i], row[i], kLanes, kRows, kEachRowByOneRow);
  }

  __aicore__ void Compute(const Floats& y, const Floats& x) {
    const auto scratch = spare_.ReinterpretCast<uint8_t>();
    switch (work_) {
      case Work::Sum:
        return SumRows(y, x);
      case Work::Max:
        return MaxRows(y, x);
      case Work::Softmax:
        MaxRows(column_, x);
        Brcb(blocks_, column_, kRows / 8, {1, 8});
        for (int32_t i = 0; i < kColumns; i += kLanes)
          Sub(y[i], x[i], blocks_, kLanes, kRows, kEachRowByItsBlock);
        Exp(y, y, kTile);
        SumRows(column_, y);
        return DivideRowsByColumn(y, y);
      case Work::RmsNorm:
        Mul(spare_, x, x, kTile);
        SumRows(column_, spare_);
        Muls(column_, column_, 1.0F / kColumns, kRows);
        Adds(column_, column_, kEpsilon, kRows);
        Sqrt(column_, column_, kRows);
        DivideRowsByColumn(y, x);
        return MultiplyRows(y, y, first_);
      case Work::Rotary:
        Muls(spare_, x[kLanes], -1.0F, kLanes, kTile / (2 * kLanes), {1, 1, 16, 16});
        Adds(spare_[kLanes], x, 0.0F, kLanes, kTile / (2 * kLanes), {1, 1, 16, 16});
        MultiplyRows(spare_, spare_, second_);
        MultiplyRows(y, x, first_);
        return Add(y, y, spare_, kTile);
      case Work::LibrarySoftmax:
        return SoftMax(y, x, scratch, SoftMaxTiling{}, {kRows, kColumns, kRows, kColumns});
      case Work::LibraryRmsNorm:
        return AscendC::RmsNorm(y, x, first_, scratch, kEpsilon, {1, kRows, kColumns, kColumns});
      case Work::LibraryLayerNorm:
        return LayerNorm(y, column_, blocks_, x, first_, second_, scratch, kEpsilon,
                         {1, kRows, kColumns, kColumns, kTile, kRows});
    }
  }

  Work work_;
  TQue<TPosition::VECIN, 1> in_;
  TQue<TPosition::VECOUT, 1> out_;
  Floats wide_, spare_, folded_, column_, blocks_, first_, second_;
};

}  // namespace

// `rows` is a multiple of kRows.
template <class T>
__global__ __aicore__ void tile_kernel(GM_ADDR x, GM_ADDR weights, GM_ADDR y, int32_t rows,
                                       int32_t work) {
  TPipe pipe;
  TileKernel<T> kernel(pipe, static_cast<Work>(work), weights);
  GlobalTensor<T> from, to;
  from.SetGlobalBuffer((__gm__ T*)x);
  to.SetGlobalBuffer((__gm__ T*)y);
  const int64_t tiles = rows / kRows;
  const int64_t share = DivCeil(tiles, GetBlockNum());
  for (int64_t tile = GetBlockIdx() * share; tile < min(tiles, (GetBlockIdx() + 1) * share); ++tile)
    kernel.Tile(from, to, tile);
}
