#pragma once

// Y = X W, where X and Y are half, and W is stored as int8 with a scale for each column. Each
// vector core quantises its rows of X, has them multiplied as integers, and scales the sums back.

#include "common/gm_tensor.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

namespace examples {

using namespace AscendC;

struct QuantizedMatmulTiling {
  TCubeTiling product;  // of one core's rows, as a single block
  float x_step;         // what 1 in the quantised X stands for
  uint32_t scratch_bytes;
};

inline __global__ __aicore__ void quantized_matmul(GM_ADDR x, GM_ADDR w, GM_ADDR w_steps, GM_ADDR y,
                                                   QuantizedMatmulTiling tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  TPipe pipe;
  Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, int8_t>,
         MatmulType<TPosition::GM, CubeFormat::ND, int8_t>,
         MatmulType<TPosition::VECIN, CubeFormat::ND, int32_t>>
      mm;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling.product);
  const uint32_t m = tiling.product.M;
  const uint32_t n = tiling.product.N;
  const uint32_t k = tiling.product.Ka;
  TQue<TPosition::VECIN, 1> x_in, steps_in;
  TQue<TPosition::VECOUT, 1> bytes_out, y_out;
  TBuf<TPosition::VECCALC> sums, scratch;
  pipe.InitBuffer(x_in, 1, m * k * sizeof(half));
  pipe.InitBuffer(steps_in, 1, n * sizeof(float));
  pipe.InitBuffer(bytes_out, 1, m * k);
  pipe.InitBuffer(y_out, 1, m * n * sizeof(half));
  pipe.InitBuffer(sums, m * n * sizeof(int32_t));
  pipe.InitBuffer(scratch, tiling.scratch_bytes);

  LocalTensor<half> rows = x_in.AllocTensor<half>();
  LocalTensor<float> steps = steps_in.AllocTensor<float>();
  DataCopy(rows, tensor_at<half>(x)[GetBlockIdx() * m * k], m * k);
  DataCopy(steps, tensor_at<float>(w_steps), n);
  x_in.EnQue(rows);
  steps_in.EnQue(steps);

  rows = x_in.DeQue<half>();
  LocalTensor<int8_t> bytes = bytes_out.AllocTensor<int8_t>();
  AscendQuant(bytes, rows, scratch.Get<uint8_t>(), 1 / tiling.x_step, 0.0F, m * k);
  x_in.FreeTensor(rows);
  bytes_out.EnQue(bytes);

  bytes = bytes_out.DeQue<int8_t>();
  mm.SetTensorA(bytes);
  mm.SetTensorB(tensor_at<int8_t>(w));
  mm.Iterate();
  mm.GetTensorC(sums.Get<int32_t>(), 0, true);
  mm.End();
  bytes_out.FreeTensor(bytes);

  steps = steps_in.DeQue<float>();
  LocalTensor<half> result = y_out.AllocTensor<half>();
  Muls(steps, steps, tiling.x_step, n);
  AscendDequant(result, sums.Get<int32_t>(), steps, scratch.Get<uint8_t>(), {m, n, n});
  steps_in.FreeTensor(steps);
  y_out.EnQue(result);

  result = y_out.DeQue<half>();
  DataCopy(tensor_at<half>(y)[GetBlockIdx() * m * n], result, m * n);
  y_out.FreeTensor(result);
}

}  // namespace examples
