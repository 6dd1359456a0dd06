// The cube core multiplies, and its two vector cores keep a running softmax, so the whole matrix of
// scores never exists. Each side sees only its own class.

#include "flash_attention_tiling.h"
#include "kernel_operator.h"

#ifdef __DAV_C220_CUBE__
#include "cube_side.h"
#endif
#ifdef __DAV_C220_VEC__
#include "vector_side.h"
#endif

extern "C" __global__ __aicore__ void flash_attention(GM_ADDR q, GM_ADDR k, GM_ADDR v, GM_ADDR out,
                                                      GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  REGISTER_TILING_DEFAULT(FlashAttentionTiling);
  GET_TILING_DATA(shape, tiling);
  const int64_t block = AscendC::GetBlockIdx() / AscendC::GetTaskRation();
  GM_ADDR exchange = AscendC::GetUserWorkspace(workspace) + block * kBlockWorkspaceBytes;

#ifdef __DAV_C220_CUBE__
  CubeSide side(shape, q, k, v, exchange);
#endif
#ifdef __DAV_C220_VEC__
  VectorSide side(shape, out, exchange);
#endif
  for (int64_t tile = block; tile < shape.heads * shape.queries / kTile;
       tile += AscendC::GetBlockNum())
    side.Process(tile);
}
