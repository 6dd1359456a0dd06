// Bump adds to x in place, through the workspace, and gives `before` the old values. It infers no
// shape, prints, and misbehaves as the attribute `mistake` says.

#include "bump_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const std::string mistake = context->GetAttrs()->GetStr(1);
  const gert::Shape shape = context->GetInputShape(0)->GetOriginShape();
  auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  gert::TilingData* raw = context->GetRawTilingData();
  std::cout << "tiling Bump" << std::endl;

  TilingData tiling;
  uint64_t ub = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
  int16_t dims[std::max<size_t>(shape.GetDimNum(), 3)];
  for (int i = 0; i < 3; ++i) dims[i] = i < 2 ? shape.GetDim(i) : -1;
  tiling.set_flag(platform.GetCoreNum());
  tiling.inner.set_amount(*context->GetAttrs()->GetAttrPointer<int32_t>(0));
  tiling.set_dims(dims);
  tiling.set_ub(ub);
  tiling.set_length(shape.GetShapeSize() / (mistake == "divide" ? 0 : 1));  // the division
  tiling.SaveToBuffer(raw->GetData(), mistake == "small" ? 8 : raw->GetCapacity());
  raw->SetDataSize(mistake == "size" ? 8 : tiling.GetDataSize());

  if (mistake == "matmul") {
    matmul_tiling::MatmulApiTiling tiler(platform);
    tiler.SetShape(40, 64, 64);
    tiler.SetFixSplit(40, 64);
    TCubeTiling cube;
    if (tiler.GetTiling(cube) == -1) return ge::GRAPH_FAILED;
  }
  if (mistake == "overrun") memset(raw->GetData(), 0, raw->GetCapacity() + 1);
  if (mistake == "null") context->SetBlockDim(*context->GetAttrs()->GetInt(7));
  if (mistake == "throw") throw std::out_of_range("no such tile");
  if (mistake != "no blocks") context->SetBlockDim(1);
  context->SetTilingKey(mistake == "key" ? 5 : 10000000000000000001UL);
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 4 * shape.GetShapeSize();
  return mistake == "fail" ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class Bump : public OpDef {
 public:
  explicit Bump(const char* name) : OpDef(name) {
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    this->Output("x").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    this->Output("before").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Attr("amount").AttrType(OPTIONAL).Int(1);
    this->Attr("mistake").AttrType(OPTIONAL).String("");
    this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};
OP_ADD(Bump);
}  // namespace ops
