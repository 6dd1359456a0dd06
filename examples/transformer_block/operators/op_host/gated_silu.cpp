// GatedSilu, or SwiGLU: y = silu(gate) * value, where each row of x is a gate and then a value.

#include "row_tiling.h"

namespace optiling {

REGISTER_TILING_DATA_CLASS(GatedSilu, RowTilingData)

static ge::graphStatus TileGatedSilu(gert::TilingContext* context) { return TileRows(context, 0); }

}  // namespace optiling

namespace ge {

static graphStatus InferGatedSilu(gert::InferShapeContext* context) {
  gert::Shape shape = *context->GetInputShape(0);
  if (shape.GetDimNum() == 0) return GRAPH_FAILED;
  const size_t last = shape.GetDimNum() - 1;
  if (shape.GetDim(last) % 2 != 0) return GRAPH_FAILED;
  shape.SetDim(last, shape.GetDim(last) / 2);
  *context->GetOutputShape(0) = shape;
  return GRAPH_SUCCESS;
}

}  // namespace ge

namespace ops {

class GatedSilu : public OpDef {
 public:
  explicit GatedSilu(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape(ge::InferGatedSilu);
    AICore().SetTiling(optiling::TileGatedSilu).AddConfig("ascend910b");
  }
};

OP_ADD(GatedSilu);

}  // namespace ops
