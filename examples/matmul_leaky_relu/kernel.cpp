// C = LeakyRelu(A x B + bias). The cube unit computes a block at a time, and the vector core that
// asked for it applies the activation while it is in UB, so C is written only once.

#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

namespace {

__aicore__ inline int32_t at_most(int32_t size, int32_t limit) {
  return size < limit ? size : limit;
}

}  // namespace

extern "C" __global__ __aicore__ void matmul_leaky_relu(GM_ADDR a, GM_ADDR b, GM_ADDR bias,
                                                        GM_ADDR c, float slope,
                                                        TCubeTiling tiling) {
  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;
  using FloatsInUb = MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>;
  TPipe pipe;
  Matmul<Halves, Halves, FloatsInUb, Floats> mm;
  // From here on only vector cores run this code; each cube core serves its two.
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
  if (GetBlockIdx() >= tiling.usedCoreNum) return;

  const int32_t grid_rows = (tiling.M + tiling.singleCoreM - 1) / tiling.singleCoreM;
  const int64_t first_row = GetBlockIdx() % grid_rows * tiling.singleCoreM;
  const int64_t first_column = GetBlockIdx() / grid_rows * tiling.singleCoreN;
  const int32_t rows = at_most(tiling.M - first_row, tiling.singleCoreM);
  const int32_t columns = at_most(tiling.N - first_column, tiling.singleCoreN);

  GlobalTensor<half> a_gm, b_gm;
  GlobalTensor<float> bias_gm, c_gm;
  a_gm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(a) + first_row * tiling.Ka);
  b_gm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(b) + first_column);
  bias_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(bias) + first_column);
  c_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(c) + first_row * tiling.N + first_column);
  TQue<TPosition::VECOUT, 1> blocks;
  pipe.InitBuffer(blocks, 2, tiling.baseM * tiling.baseN * sizeof(float));

  mm.SetTensorA(a_gm);
  mm.SetTensorB(b_gm);
  mm.SetBias(bias_gm);
  mm.SetTail(rows, columns);
  // Blocks come down the columns.
  const int32_t blocks_down = (rows + tiling.baseM - 1) / tiling.baseM;
  for (int32_t index = 0; mm.Iterate(); ++index) {
    const int64_t row = int64_t{index % blocks_down} * tiling.baseM;
    const int64_t column = int64_t{index / blocks_down} * tiling.baseN;
    const int32_t height = at_most(rows - row, tiling.baseM);
    const int32_t width = at_most(columns - column, tiling.baseN);

    LocalTensor<float> block = blocks.AllocTensor<float>();
    mm.GetTensorC(block, 0, true);
    // ND_ALIGN pads each row to 32 bytes.
    LeakyRelu(block, block, slope, height * ((width + 7) / 8 * 8));
    blocks.EnQue(block);

    block = blocks.DeQue<float>();
    DataCopyPad(
        c_gm[row * tiling.N + column], block,
        DataCopyExtParams(height, width * sizeof(float), 0, (tiling.N - width) * sizeof(float), 0));
    blocks.FreeTensor(block);
  }
  mm.End();
}
