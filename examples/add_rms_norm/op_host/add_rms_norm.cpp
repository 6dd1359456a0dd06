#include <algorithm>

#include "add_rms_norm_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t kTileLength = 4096;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() == 0 || shape.GetShapeSize() == 0) return ge::GRAPH_FAILED;
  const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  const int64_t rows = shape.GetShapeSize() / columns;
  if (context->GetInputShape(2)->GetStorageShape().GetShapeSize() != columns) {
    return ge::GRAPH_FAILED;
  }

  AddRmsNormTilingData tiling;
  tiling.set_rows(rows);
  tiling.set_columns(columns);
  tiling.set_tileLength(kTileLength);
  tiling.set_epsilon(*context->GetAttrs()->GetFloat(0));
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->SetBlockDim(std::min<int64_t>(rows, platform.GetCoreNumAiv()));
  // A row that fits one tile is read once, and a longer one twice.
  context->SetTilingKey(columns <= kTileLength ? 1 : 2);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  gert::Shape shape = *context->GetInputShape(0);
  if (shape.GetDimNum() == 0) return ge::GRAPH_FAILED;
  *context->GetOutputShape(0) = *context->GetOutputShape(2) = shape;
  shape.SetDim(shape.GetDimNum() - 1, 1);
  *context->GetOutputShape(1) = shape;
  return ge::GRAPH_SUCCESS;
}

namespace ops {

class AddRmsNorm : public OpDef {
 public:
  explicit AddRmsNorm(const char* name) : OpDef(name) {
    for (const char* input : {"x1", "x2", "gamma"})
      Input(input).ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    for (const char* output : {"y", "rstd", "x"})
      Output(output).ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("epsilon").AttrType(OPTIONAL).Float(1e-6F);
    SetInferShape(::InferShape);
    AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(AddRmsNorm);

}  // namespace ops
