#include "register/op_def_registry.h"

namespace {

ge::graphStatus Tile(gert::TilingContext* context) {
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class Quantise : public OpDef {
 public:
  explicit Quantise(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT8_E4M3FN, ge::DT_HIFLOAT8})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    AICore().SetTiling(Tile).AddConfig("ascend950");
  }
};

OP_ADD(Quantise);

}  // namespace ops
