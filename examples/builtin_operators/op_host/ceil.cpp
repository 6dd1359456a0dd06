#include "elementwise_tiling.h"

namespace optiling {
REGISTER_TILING_DATA_CLASS(Ceil, ElementwiseTilingData)
}

namespace ops {

class Ceil : public OpDef {
 public:
  explicit Ceil(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_FLOAT};
    Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    SetInferShape(optiling::InferElementwiseShape);
    AICore().SetTiling(optiling::TileElementwise<hostcore::plan_ceil>).AddConfig("ascend910b");
  }
};

OP_ADD(Ceil);

}  // namespace ops
