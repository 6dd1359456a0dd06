#pragma once

#include "../common/rows.h"

// y[i] = table[indices[i]], as an embedding layer does. Every index has to name a row.
namespace examples {

template <class T>
RowTiling TileRowGather(uint32_t indices, uint32_t columns,
                        const hostcore::Chip& chip = hostcore::default_chip()) {
  return TileRows(indices, columns, sizeof(T), 2 * sizeof(T), chip);
}

template <class T>
class KernelRowGather {
 public:
  __aicore__ KernelRowGather(AscendC::TPipe& pipe, GM_ADDR table, GM_ADDR indices, GM_ADDR y,
                             const RowTiling& given)
      : tiling(given) {
    tableGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(table));
    indexGm.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(indices));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    pipe.InitBuffer(queue, 2, tiling.rowsPerTile * tiling.pitch * sizeof(T));
  }

  __aicore__ void CopyIn(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<T> tile = queue.AllocTensor<T>();
    for (uint32_t i = 0; i < rows; ++i) {
      LoadRows(tile[i * tiling.pitch], tableGm, indexGm.GetValue(first + i), 1, tiling);
    }
    queue.EnQue(tile);
  }

  __aicore__ void Compute(uint32_t /*rows*/) {}

  __aicore__ void CopyOut(uint32_t first, uint32_t rows) {
    AscendC::LocalTensor<T> tile = queue.DeQue<T>();
    StoreRows(yGm, tile, first, rows, tiling);
    queue.FreeTensor(tile);
  }

 private:
  RowTiling tiling;
  AscendC::GlobalTensor<T> tableGm, yGm;
  AscendC::GlobalTensor<int32_t> indexGm;
  // The rows go out as they came in, so one queue joins the two copies.
  AscendC::TQueBind<AscendC::TPosition::VECIN, AscendC::TPosition::VECOUT, 1> queue;
};

template <class T>
__global__ __aicore__ void row_gather_kernel(GM_ADDR table, GM_ADDR indices, GM_ADDR y,
                                             RowTiling tiling) {
  AscendC::TPipe pipe;
  KernelRowGather<T> kernel(pipe, table, indices, y, tiling);
  ProcessTiles(kernel, tiling);
}

}  // namespace examples
