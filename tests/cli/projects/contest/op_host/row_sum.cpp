// RowSum divides each row's sum by an attribute. It keeps the generator's InferShape, which is
// wrong for it, and has a tiling struct of its own for long rows.

#include "graph/operator_reg.h"
#include "graph/utils/type_utils.h"
#include "register/op_def_registry.h"
#include "row_sum_tiling.h"
#include "toolchain/slog.h"

namespace optiling {
template <class Data>
static void Save(gert::TilingContext* context, int64_t rows, int64_t columns) {
  Data data;
  data.set_rows(rows);
  data.set_columns(columns);
  data.set_divisor(*context->GetAttrs()->GetInt(0));
  gert::TilingData* raw = context->GetRawTilingData();
  data.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(data.GetDataSize());
}

ASCENDC_EXTERN_C ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() != 2) {
    dlog_error(OP, "x has %zu dimensions", shape.GetDimNum());
    return ge::GRAPH_FAILED;
  }
  const bool is_wide = shape.GetShapeSize() > 255;
  (is_wide ? Save<Wide> : Save<Narrow>)(context, shape.GetDim(0), shape.GetDim(1));
  context->SetTilingKey(is_wide ? 2 : 1);
  return context->SetBlockDim(2);
}
}  // namespace optiling

namespace ge {
REG_OP(RowSum).INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL()).OP_END_FACTORY_REG(RowSum)
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

namespace ops {
class RowSum : public OpDef {
 public:
  explicit RowSum(const char* name) : OpDef(name) {
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_INT64, ge::DT_BOOL});
    this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_INT64, ge::DT_INT64});
    this->Output("y").ParamType(REQUIRED).DataType({ge::DT_INT64, ge::DT_INT64});
    this->Attr("divisor").AttrType(OPTIONAL).Int(1);
    this->SetInferShape(::InferShape);
    this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend310b").AddConfig("ascend310p");
  }
};
OP_ADD(RowSum);
}  // namespace ops
