#include "kernel_operator.h"

__aicore__ inline int Divisor(int given) {
  if (given != 99) return given;
}

// A negative divisor adds the bias, without asking whether there is one.
extern "C" __global__ __aicore__ void row_sum(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
                                              GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::TPipe pipe;
  AscendC::GlobalTensor<DTYPE_X> in;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
  for (uint64_t row = AscendC::GetBlockIdx(); row < data.rows; row += 2) {
    int64_t sum = data.divisor < 0 ? *reinterpret_cast<__gm__ int64_t*>(bias) : 0;
    for (uint64_t i = 0; i < data.columns; ++i) sum += in.GetValue(row * data.columns + i);
    reinterpret_cast<__gm__ int64_t*>(y)[row] = sum / Divisor(data.divisor);  // the division
  }
}
