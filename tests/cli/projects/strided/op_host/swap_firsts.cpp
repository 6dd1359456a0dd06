// SwapFirsts exchanges, in place, the first element of each row of two matrices that may be
// strided.

#include "register/op_def_registry.h"

BEGIN_TILING_DATA_DEF(SwapTiling)
TILING_DATA_FIELD_DEF(int64_t, rows);
TILING_DATA_FIELD_DEF(int64_t, pitch);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(SwapFirsts, SwapTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetOriginShape();
  SwapTiling tiling;
  tiling.set_rows(shape[0]);
  tiling.set_pitch(context->InputIsView(0) ? context->GetInputStride(0)->GetStride(0) : shape[1]);
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(1);
}

namespace ops {
class SwapFirsts : public OpDef {
 public:
  explicit SwapFirsts(const char* name) : OpDef(name) {
    for (const char* matrix : {"a", "b"}) {
      Input(matrix).DataType({ge::DT_INT32}).IgnoreContiguous();
      Output(matrix).Follow(matrix);
    }
    AICore().SetTiling(Tile);
  }
};
OP_ADD(SwapFirsts);
}  // namespace ops
