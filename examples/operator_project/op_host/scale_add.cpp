// ScaleAdd: z = alpha * x, plus y if it is given.

#include <algorithm>

#include "register/op_def_registry.h"
#include "scale_add_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  const gert::StorageShape* addend = context->GetOptionalInputShape(1);
  if (addend != nullptr && addend->GetStorageShape() != shape) return ge::GRAPH_FAILED;

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  // Three double-buffered queues, of whole 32-byte blocks.
  const uint64_t tileBytes = std::min<uint64_t>(ubBytes / 6 / 32 * 32, 4096);
  if (tileBytes == 0) return ge::GRAPH_FAILED;
  const uint64_t tileLength =
      tileBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint64_t tiles = (shape.GetShapeSize() + tileLength - 1) / tileLength;

  ScaleAddTilingData tiling;
  tiling.set_totalLength(shape.GetShapeSize());
  tiling.set_tileLength(tileLength);
  tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());

  context->SetBlockDim(std::min<uint64_t>(tiles, platform.GetCoreNumAiv()));
  context->SetTilingKey(addend != nullptr ? 2 : 1);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ge {

static graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return GRAPH_SUCCESS;
}

}  // namespace ge

namespace ops {

class ScaleAdd : public OpDef {
 public:
  explicit ScaleAdd(const char* name) : OpDef(name) {
    this->Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Input("y")
        .ParamType(OPTIONAL)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Output("z")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    this->Attr("alpha").AttrType(OPTIONAL).Float(1.0F);
    this->SetInferShape(ge::InferShape);
    this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(ScaleAdd);

}  // namespace ops
