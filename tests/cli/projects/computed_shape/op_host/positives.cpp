#include "register/op_def_registry.h"
#include "tiling_struct.h"

// CMakeLists.txt gives the tiling library a number that works.
#ifndef CORES
#define CORES 0
#endif

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context) {
  PositivesTiling tiling;
  tiling.set_length(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(),
                      context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(CORES);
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
