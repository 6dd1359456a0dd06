#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

extern "C" __global__ __aicore__ void firsts(GM_ADDR xs, GM_ADDR ys, GM_ADDR result, GM_ADDR shapes,
                                             GM_ADDR /*workspace*/, GM_ADDR /*tiling*/) {
  auto* out = reinterpret_cast<__gm__ float*>(result);
  AscendC::ListTensorDesc plus(xs), minus(ys);
  uint64_t count = 0;
  for (uint32_t i = 0; i < plus.GetSize(); ++i) out[count++] = plus.GetDataPtr<float>(i)[0];
  for (uint32_t i = 0; i < minus.GetSize(); ++i) out[count++] = -minus.GetDataPtr<float>(i)[0];
  auto* shape = reinterpret_cast<__gm__ uint64_t*>(shapes);
  shape[0] = 0x80000000 | 1;
  shape[1] = count;
}
