#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t kTile = 128;

// Turns a tile of kTile x kTile, 16 of its rows at a time.
template <class T>
__aicore__ void TurnTile(const LocalTensor<T>& to, const LocalTensor<T>& from) {
  constexpr int32_t kBlock = 32 / sizeof(T);
  constexpr int32_t kParts = 16 / kBlock;  // blocks that 16 results fill
  for (int32_t top = 0; top < kTile; top += 16) {
    LocalTensor<T> sources[16], results[16];
    for (int32_t i = 0; i < 16; ++i) {
      sources[i] = from[(top + i) * kTile];
      results[i] = to[i / kParts * kTile + top + i % kParts * kBlock];
    }
    TransDataTo5HD<T>(results, sources,
                      TransDataTo5HDParams(false, false, kTile / kBlock, kTile, 1));
  }
}

// Both sides are multiples of kTile.
template <class T>
__global__ __aicore__ void transpose_kernel(GM_ADDR x, GM_ADDR y, int32_t rows, int32_t columns) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, sizeof(T) == 2 ? 2 : 1, kTile * kTile * sizeof(T));
  pipe.InitBuffer(out, sizeof(T) == 2 ? 2 : 1, kTile * kTile * sizeof(T));
  GlobalTensor<T> from, to;
  from.SetGlobalBuffer((__gm__ T*)x);
  to.SetGlobalBuffer((__gm__ T*)y);
  const auto blocks = [](int32_t elements) {
    return static_cast<uint16_t>(elements * sizeof(T) / 32);
  };

  const int32_t across = columns / kTile;
  const int32_t tiles = rows / kTile * across;
  const int64_t share = DivCeil(tiles, GetBlockNum());
  for (int64_t tile = GetBlockIdx() * share; tile < min(tiles, (GetBlockIdx() + 1) * share);
       ++tile) {
    const int64_t row = tile / across * kTile;
    const int64_t column = tile % across * kTile;
    LocalTensor<T> source = in.AllocTensor<T>();
    DataCopy(source, from[row * columns + column],
             DataCopyParams(kTile, blocks(kTile), blocks(columns - kTile), 0));
    in.EnQue(source);

    source = in.DeQue<T>();
    LocalTensor<T> result = out.AllocTensor<T>();
    TurnTile(result, source);
    out.EnQue(result);
    in.FreeTensor(source);

    result = out.DeQue<T>();
    DataCopy(to[column * rows + row], result,
             DataCopyParams(kTile, blocks(kTile), 0, blocks(rows - kTile)));
    out.FreeTensor(result);
  }
}
