#include "kernel_operator.h"

#if ORIG_DTYPE_BEFORE != DT_FLOAT || ORIG_DTYPE_X != DT_INT32 || FORMAT_X != FORMAT_ND
#error the type macros are wrong
#endif

extern "C" __global__ __aicore__ void bump(GM_ADDR x, GM_ADDR x_ref, GM_ADDR before,
                                           GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const optiling::TilingData& named = data;
  AscendC::GlobalTensor<DTYPE_X> kept;
  kept.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(AscendC::GetUserWorkspace(workspace)));
#if TILING_KEY_VAR == 10000000000000000001UL
  for (uint32_t i = 0; i < named.length; ++i) {
    kept.SetValue(i, reinterpret_cast<__gm__ DTYPE_X*>(x)[i]);
    reinterpret_cast<__gm__ DTYPE_X_REF*>(x_ref)[i] += named.inner.amount;
    reinterpret_cast<__gm__ DTYPE_BEFORE*>(before)[i] = kept.GetValue(i);
  }
#endif
}
