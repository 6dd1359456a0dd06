// Describe fills z with a number that says what its tiling function saw of x. It keeps the
// generator's InferShape, has several formats, and takes a tiling key from an attribute.

#include <cstring>

#include "register/op_def_registry.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(DescribeTiling)
TILING_DATA_FIELD_DEF(uint32_t, length);
TILING_DATA_FIELD_DEF(int32_t, seen);
TILING_DATA_FIELD_DEF(int64_t, keys);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Describe, DescribeTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::StorageShape* x = context->GetInputShape(0);
  const char* way = context->GetAttrs()->GetStr(0);
  const gert::StorageShape* measured = strcmp(way, "by_x") == 0 || strcmp(way, "attends") == 0 ? x
                                       : strcmp(way, "by_k") == 0 ? context->GetInputShape(1)
                                                                  : context->GetOutputShape(0);
  DescribeTiling tiling;
  tiling.set_length(measured->GetStorageShape().GetShapeSize());
  if (strcmp(way, "attends") == 0)
    tiling.set_keys(context->GetInputShape(1)->GetStorageShape().GetDim(0));
  // Two digits for each format, and one for each rank.
  tiling.set_seen(context->GetInputDesc(0)->GetStorageFormat() * 10000 +
                  context->GetOutputDesc(0)->GetStorageFormat() * 100 +
                  x->GetOriginShape().GetDimNum() * 10 + x->GetStorageShape().GetDimNum());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                      context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetTilingKey(strcmp(way, "slips") == 0 ? 2 : 1);
  return context->SetBlockDim(1);
}
}  // namespace optiling

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

namespace ops {
class Describe : public OpDef {
 public:
  explicit Describe(const char* name) : OpDef(name) {
    Input("x")
        .DataType({ge::DT_INT32})
        .FormatList({ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_FRACTAL_NZ});
    Input("k").ParamType(OPTIONAL).DataType({ge::DT_INT32});
    Input("v").ParamType(OPTIONAL).DataType({ge::DT_INT32});
    Output("z").DataType({ge::DT_INT32}).Follow("x", FollowType::FORMAT);
    Attr("way").AttrType(OPTIONAL).String("by_z");
    SetInferShape(::InferShape);
    AICore().SetTiling(optiling::Tile).LaunchWithZeroEleOutputTensors(true);
  }
};
OP_ADD(Describe);
}  // namespace ops
