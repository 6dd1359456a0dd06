#include "calibration/kernels.h"

#include "kernel_operator.h"
#include "lib/matmul_intf.h"

namespace hostcore::tools::calibration {
namespace {

using namespace AscendC;
using InQueue = TQue<TPosition::VECIN, 1>;
using OutQueue = TQue<TPosition::VECOUT, 1>;

constexpr uint32_t kFloatsPerBlock = 8;
constexpr uint32_t kFloatsPerRepeat = 64;

constexpr uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
constexpr uint32_t whole_blocks(uint32_t floats) {
  return (floats + kFloatsPerBlock - 1) / kFloatsPerBlock * kFloatsPerBlock;
}

template <class T>
GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

LocalTensor<float> floats(TPipe& pipe, uint32_t count) {
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, whole_blocks(count) * sizeof(float));
  return buffer.Get<float>();
}

struct RowShare {
  explicit RowShare(uint32_t rows) {
    const auto blocks = static_cast<uint32_t>(GetBlockNum());
    const uint32_t each = (rows + blocks - 1) / blocks;
    begin = least(rows, static_cast<uint32_t>(GetBlockIdx()) * each);
    end = least(rows, begin + each);
  }
  uint32_t begin;
  uint32_t end;
};

// Each row lands on a block boundary.
template <class T>
LocalTensor<T> load(InQueue& queue, const GlobalTensor<T>& from, uint32_t rows, uint32_t columns,
                    uint32_t pitch) {
  constexpr uint32_t kSize = sizeof(T);
  const LocalTensor<T> tile = queue.AllocTensor<T>();
  DataCopyPad(tile, from, DataCopyExtParams(rows, columns * kSize, (pitch - columns) * kSize, 0, 0),
              DataCopyPadExtParams<T>());
  queue.EnQue(tile);
  return queue.DeQue<T>();
}

template <class T>
void store(OutQueue& queue, const LocalTensor<T>& tile, const GlobalTensor<T>& to, uint32_t rows,
           uint32_t columns, uint32_t pitch) {
  constexpr uint32_t kSize = sizeof(T);
  queue.EnQue(tile);
  LocalTensor<T> ready = queue.DeQue<T>();
  DataCopyPad(to, ready, DataCopyExtParams(rows, columns * kSize, 0, (pitch - columns) * kSize, 0));
  queue.FreeTensor(ready);
}

float identity_of(RowFold fold) {
  return fold == RowFold::Max ? -__builtin_inff() : fold == RowFold::Product ? 1.0F : 0.0F;
}

void combine(RowFold fold, const LocalTensor<float>& into, const LocalTensor<float>& more,
             uint32_t count) {
  PipeBarrier<PIPE_V>();
  const auto lanes = static_cast<int32_t>(count);
  if (fold == RowFold::Max) return Max(into, into, more, lanes);
  if (fold == RowFold::Product) return Mul(into, into, more, lanes);
  Add(into, into, more, lanes);
}

// One value for each row. Rows longer than a repeat are sums of whole repeats, and get overwritten.
void reduce_rows(RowFold fold, const LocalTensor<float>& values, const LocalTensor<float>& tile,
                 uint32_t rows, uint32_t columns) {
  PipeBarrier<PIPE_V>();
  if (columns > kFloatsPerRepeat) {
    // First to a sum for each block, then to one for each eight blocks.
    const uint32_t repeats = rows * columns / kFloatsPerRepeat;
    constexpr uint32_t kMostRepeats = 128;
    for (uint32_t done = 0; done < repeats; done += kMostRepeats) {
      BlockReduceSum(tile[uint64_t{done} * kFloatsPerBlock],
                     tile[uint64_t{done} * kFloatsPerRepeat], least(kMostRepeats, repeats - done),
                     kFloatsPerRepeat, 1, 1, 8);
    }
    return reduce_rows(fold, values, tile, rows, columns / kFloatsPerBlock);
  }
  const uint32_t stride = columns / kFloatsPerBlock;
  if (fold != RowFold::Max) return WholeReduceSum(values, tile, columns, rows, 1, 1, stride);
  WholeReduceMax(values, tile, columns, rows, 1, 1, stride, ReduceOrder::ORDER_ONLY_VALUE);
}

void finish(RowFold fold, OutQueue& queue, const LocalTensor<float>& totals, uint32_t count,
            uint32_t folded, const GlobalTensor<float>& to) {
  const LocalTensor<float> result = queue.AllocTensor<float>();
  PipeBarrier<PIPE_V>();
  Muls(result, totals, fold == RowFold::Mean ? 1 / static_cast<float>(folded) : 1.0F,
       static_cast<int32_t>(count));
  store(queue, result, to, 1, count, count);
}

using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Out = MatmulType<TPosition::GM, CubeFormat::ND, float>;

template <class Product>
void multiply_share(Product& product, GM_ADDR a, GM_ADDR b, GM_ADDR c, const TCubeTiling& tiling) {
  const int64_t down = (tiling.M + tiling.singleCoreM - 1) / tiling.singleCoreM;
  const int64_t row = GetBlockIdx() % down * tiling.singleCoreM;
  const int64_t column = GetBlockIdx() / down * tiling.singleCoreN;
  if (column >= tiling.N) return;
  product.SetTensorA(global<half>(a)[row * tiling.Ka]);
  product.SetTensorB(global<half>(b)[column]);
  product.SetTail(static_cast<int>(least(tiling.singleCoreM, tiling.M - row)),
                  static_cast<int>(least(tiling.singleCoreN, tiling.N - column)));
  product.IterateAll(global<float>(c)[row * tiling.N + column]);
  product.End();
}

template <const auto& kConfig>
void multiply_on_cube(GM_ADDR a, GM_ADDR b, GM_ADDR c, const TCubeTiling& tiling) {
  TPipe pipe;
  MatmulImpl<In, In, Out, Out, kConfig> product;
  product.Init(&tiling, &pipe);
  multiply_share(product, a, b, c, tiling);
}

}  // namespace

void multiply(GM_ADDR a, GM_ADDR b, GM_ADDR c, const TCubeTiling* tiling, MatmulForm form) {
  if (form == MatmulForm::CubeNorm) return multiply_on_cube<CFG_NORM>(a, b, c, *tiling);
  if (form == MatmulForm::CubeMdl) return multiply_on_cube<CFG_MDL>(a, b, c, *tiling);
  TPipe pipe;
  Matmul<In, In, Out, Out> product;
  REGIST_MATMUL_OBJ(&pipe, nullptr, product, tiling);
  multiply_share(product, a, b, c, *tiling);
}

void add_halves(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t elements, uint32_t tile) {
  TPipe pipe;
  InQueue xQueue;
  InQueue yQueue;
  OutQueue zQueue;
  pipe.InitBuffer(xQueue, 1, tile * sizeof(half));
  pipe.InitBuffer(yQueue, 1, tile * sizeof(half));
  pipe.InitBuffer(zQueue, 1, tile * sizeof(half));
  const GlobalTensor<half> xGm = global<half>(x);
  const GlobalTensor<half> yGm = global<half>(y);
  const GlobalTensor<half> zGm = global<half>(z);
  const RowShare share(elements);
  for (uint32_t at = share.begin; at < share.end; at += tile) {
    LocalTensor<half> left = load(xQueue, xGm[at], 1, tile, tile);
    LocalTensor<half> right = load(yQueue, yGm[at], 1, tile, tile);
    const LocalTensor<half> sum = zQueue.AllocTensor<half>();
    Add(sum, left, right, static_cast<int32_t>(tile));
    xQueue.FreeTensor(left);
    yQueue.FreeTensor(right);
    store(zQueue, sum, zGm[at], 1, tile, tile);
  }
}

void fold_columns(GM_ADDR x, GM_ADDR y, Tiles tiles, RowFold fold) {
  const uint32_t first = static_cast<uint32_t>(GetBlockIdx()) * tiles.tile_columns;
  const uint32_t columns = least(tiles.tile_columns, tiles.columns - first);
  const uint32_t width = whole_blocks(columns);
  const uint32_t count = tiles.tile_rows * width;
  TPipe pipe;
  InQueue in;
  OutQueue out;
  pipe.InitBuffer(in, 1, count * sizeof(float));
  pipe.InitBuffer(out, 1, width * sizeof(float));
  const LocalTensor<float> totals = floats(pipe, count);
  Duplicate(totals, identity_of(fold), static_cast<int32_t>(count));
  for (uint64_t row = 0; row < tiles.rows; row += tiles.tile_rows) {
    LocalTensor<float> tile = load(in, global<float>(x)[row * tiles.columns + first],
                                   tiles.tile_rows, columns, tiles.columns);
    combine(fold, totals, tile, count);
    in.FreeTensor(tile);
  }
  for (uint32_t left = count / 2; left >= width; left /= 2)
    combine(fold, totals, totals[left], left);
  finish(fold, out, totals, columns, tiles.rows, global<float>(y)[first]);
}

void fold_rows(GM_ADDR x, GM_ADDR y, Tiles tiles, RowFold fold, bool reduces_each_tile) {
  const uint32_t count = tiles.tile_rows * tiles.tile_columns;
  const bool accumulates = !reduces_each_tile && tiles.tile_columns < tiles.columns;
  TPipe pipe;
  InQueue in;
  OutQueue out;
  pipe.InitBuffer(in, 1, count * sizeof(float));
  pipe.InitBuffer(out, 1, whole_blocks(tiles.tile_rows) * sizeof(float));
  const LocalTensor<float> totals = floats(pipe, accumulates ? count : tiles.tile_rows);
  const LocalTensor<float> values = floats(pipe, tiles.tile_rows);
  const RowShare share(tiles.rows);
  for (uint32_t row = share.begin; row < share.end; row += tiles.tile_rows) {
    const uint32_t rows = least(tiles.tile_rows, share.end - row);
    PipeBarrier<PIPE_V>();
    Duplicate(totals, identity_of(fold), static_cast<int32_t>(accumulates ? count : rows));
    for (uint32_t column = 0; column < tiles.columns; column += tiles.tile_columns) {
      LocalTensor<float> tile = load(in, global<float>(x)[uint64_t{row} * tiles.columns + column],
                                     rows, tiles.tile_columns, tiles.columns);
      if (!accumulates) reduce_rows(fold, values, tile, rows, tiles.tile_columns);
      combine(fold, totals, accumulates ? tile : values,
              accumulates ? rows * tiles.tile_columns : rows);
      in.FreeTensor(tile);
    }
    if (accumulates) reduce_rows(fold, values, totals, rows, tiles.tile_columns);
    finish(fold, out, accumulates ? values : totals, rows, tiles.columns, global<float>(y)[row]);
  }
}

void subtract_column(GM_ADDR x, GM_ADDR y, GM_ADDR z, Tiles tiles) {
  const uint32_t width = tiles.tile_columns;
  TPipe pipe;
  InQueue in;
  OutQueue out;
  pipe.InitBuffer(in, 1, sizeof(half) * tiles.tile_rows * width);
  pipe.InitBuffer(out, 1, sizeof(half) * tiles.tile_rows * width);
  const RowShare share(tiles.rows);
  for (uint32_t row = share.begin; row < share.end; row += tiles.tile_rows) {
    const uint32_t rows = least(tiles.tile_rows, share.end - row);
    for (uint32_t column = 0; column < tiles.columns; column += width) {
      const uint64_t at = uint64_t{row} * tiles.columns + column;
      LocalTensor<half> tile = load(in, global<half>(x)[at], rows, width, tiles.columns);
      const LocalTensor<half> result = out.AllocTensor<half>();
      for (uint64_t i = 0; i < rows; ++i) {
        const float value = global<half>(y).GetValue(row + i);
        Adds(result[i * width], tile[i * width], half(-value), static_cast<int32_t>(width));
      }
      in.FreeTensor(tile);
      store(out, result, global<half>(z)[at], rows, width, tiles.columns);
    }
  }
}

}  // namespace hostcore::tools::calibration
