// RowNorm, an RMS norm: y = x / sqrt(mean(x * x) + epsilon) * gamma along the last axis.

#include "row_tiling.h"

namespace optiling {

REGISTER_TILING_DATA_CLASS(RowNorm, RowTilingData)

static ge::graphStatus TileRowNorm(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const int64_t weights = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  if (x.GetDimNum() == 0 || x.GetDim(x.GetDimNum() - 1) != weights) return ge::GRAPH_FAILED;
  return TileRows(context, *context->GetAttrs()->GetFloat(0));
}

}  // namespace optiling

namespace ops {

class RowNorm : public OpDef {
 public:
  explicit RowNorm(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("gamma").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("x");
    Attr("epsilon").AttrType(OPTIONAL).Float(1e-6F);
    AICore().SetTiling(optiling::TileRowNorm).AddConfig("ascend910b");
  }
};

OP_ADD(RowNorm);

}  // namespace ops
