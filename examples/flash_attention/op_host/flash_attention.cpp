// out = softmax(q k^T / sqrt(width)) v, for tensors of [heads, length, width].

#include <algorithm>
#include <cmath>

#include "../op_kernel/flash_attention_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

bool is_multiple(int64_t value, int64_t unit) { return value > 0 && value % unit == 0; }

// Lengths are multiples of 64, and the width is a multiple of 16, up to 128.
ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& q = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& k = context->GetInputShape(1)->GetStorageShape();
  const gert::Shape& v = context->GetInputShape(2)->GetStorageShape();
  if (q.GetDimNum() != 3 || k.GetDimNum() != 3 || k != v || q.GetDim(0) != k.GetDim(0) ||
      q.GetDim(2) != k.GetDim(2) || !is_multiple(q.GetDim(1), kTile) ||
      !is_multiple(k.GetDim(1), kTile) || !is_multiple(q.GetDim(2), 16) ||
      q.GetDim(2) > kMostWidth) {
    return ge::GRAPH_FAILED;
  }
  auto* tiling = context->GetTilingData<FlashAttentionTiling>();
  tiling->heads = q.GetDim(0);
  tiling->queries = q.GetDim(1);
  tiling->keys = k.GetDim(1);
  tiling->width = q.GetDim(2);
  tiling->scale = 1 / std::sqrt(static_cast<float>(tiling->width));

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const uint32_t blocks =
      std::min(platform.GetCoreNumAic(), tiling->heads * tiling->queries / kTile);
  context->SetBlockDim(blocks);
  context->GetWorkspaceSizes(1)[0] =
      platform.GetLibApiWorkSpaceSize() + size_t{blocks} * kBlockWorkspaceBytes;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class FlashAttention : public OpDef {
 public:
  explicit FlashAttention(const char* name) : OpDef(name) {
    for (const char* input : {"q", "k", "v"})
      Input(input).ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    Output("out").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    SetInferShape(::InferShape);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(FlashAttention);

}  // namespace ops
