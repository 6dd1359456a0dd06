#include "kernel_operator_list_tensor_intf.h"
#include "pick_tiling_data.h"
#include "pick_tiling_key.h"

template <class T, int STEP, bool NEGATE>
__global__ __aicore__ void pick(GM_ADDR x, GM_ADDR range, GM_ADDR y, GM_ADDR workspace,
                                GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Span);
  REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR != 0", PickTilingData);
  GET_TILING_DATA(data, tiling);
  AscendC::ListTensorDesc list(x);
  for (int64_t i = 0; i < data.count; ++i) {
    T sum = 0;
    for (uint32_t k = 0; k < list.GetSize(); ++k)
      sum += list.GetDataPtr<T>(k)[data.spans[1].first + i * STEP];
    reinterpret_cast<__gm__ T*>(y)[i] = NEGATE ? -sum : sum;
  }
}
