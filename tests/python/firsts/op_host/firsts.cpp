// Firsts gives the first element of each tensor in `xs`, and then minus that of each in `ys`. The
// kernel says how many there are.

#include "register/op_def_registry.h"

BEGIN_TILING_DATA_DEF(FirstsTiling)
TILING_DATA_FIELD_DEF(int32_t, unused);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Firsts, FirstsTiling)

static ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(1); }

static ge::graphStatus Infer(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {8};
  return ge::GRAPH_SUCCESS;
}

namespace ops {

struct Firsts : OpDef {
  explicit Firsts(const char* name) : OpDef(name) {
    Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
    Input("ys").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
    Output("firsts").DataType({ge::DT_FLOAT}).OutputShapeDependOnCompute();
    SetInferShape(Infer);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(Firsts);

}  // namespace ops
