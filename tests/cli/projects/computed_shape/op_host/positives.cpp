#include "register/op_def_registry.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(PositivesTiling)
TILING_DATA_FIELD_DEF(uint32_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Positives, PositivesTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  PositivesTiling tiling;
  tiling.set_length(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                      context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(1);
}
}  // namespace optiling

namespace ops {
class Positives : public OpDef {
 public:
  explicit Positives(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_INT32});
    Output("y").DataType({ge::DT_INT32}).OutputShapeDependOnCompute();
    AICore().SetTiling(optiling::Tile);
  }
};
OP_ADD(Positives);
}  // namespace ops
