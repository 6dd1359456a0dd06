// Pick, in the style of the vendor's operator libraries. It adds up the tensors of a list, at every
// step-th place from range[0] to before range[1].

#include "register/op_def_registry.h"

namespace ops {

class Pick : public OpDef {
 public:
  explicit Pick(const char* name) : OpDef(name) {
    Input("x").ParamType(DYNAMIC).DataTypeList({ge::DT_INT32}).FormatList({ge::FORMAT_ND});
    Input("range").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
    Output("y").Follow("x", FollowType::DTYPE);
    Attr("step").Int();
    Attr("sign").AttrType(OPTIONAL).String("minus");
    Attr("weights").AttrType(OPTIONAL).ListFloat({0.5F, -2});
    OpAICoreConfig config;
    config.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "pick_apt");
    AICore().AddConfig("ascend910b", config);
  }
};

OP_ADD(Pick);

}  // namespace ops
