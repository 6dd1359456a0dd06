#include "elementwise_tiling.h"

namespace optiling {
REGISTER_TILING_DATA_CLASS(Add, ElementwiseTilingData)
}

namespace ops {

class Add : public OpDef {
 public:
  explicit Add(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_INT16, ge::DT_INT32};
    Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    Input("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    Output("z").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    SetInferShape(optiling::InferElementwiseShape);
    AICore().SetTiling(optiling::TileElementwise<hostcore::plan_add>).AddConfig("ascend910b");
  }
};

OP_ADD(Add);

}  // namespace ops
