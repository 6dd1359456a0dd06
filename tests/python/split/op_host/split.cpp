// Split: `head` is the first `keep` columns of x + y, times `alpha`; `rows` numbers the rows. The
// attribute `mode` has the name of an option, and as "count" it makes the kernel add 1 to x[0].

#include "register/op_def_registry.h"
#include "split_tiling.h"

REGISTER_TILING_DATA_CLASS(Split, SplitTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  SplitTiling tiling;
  tiling.set_rows(shape.GetDim(0));
  tiling.set_columns(shape.GetDim(1));
  tiling.set_kept(context->GetOutputShape(0)->GetStorageShape().GetDim(1));
  tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
  tiling.set_counts(std::string(context->GetAttrs()->GetStr(2)) == "count");
  tiling.set_adds(context->GetOptionalInputShape(1) != nullptr);
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(1);
  return ge::GRAPH_SUCCESS;
}

// A `keep` of 0 is half of the columns.
static ge::graphStatus Infer(gert::InferShapeContext* context) {
  const gert::Shape& x = *context->GetInputShape(0);
  const gert::Shape* y = context->GetOptionalInputShape(1);
  if (x.GetDimNum() != 2 || (y != nullptr && *y != x)) return ge::GRAPH_FAILED;
  const int64_t keep = *context->GetAttrs()->GetInt(1);
  *context->GetOutputShape(0) = {x[0], keep == 0 ? x[1] / 2 : std::min(keep, x[1])};
  *context->GetOutputShape(1) = {x[0]};
  return ge::GRAPH_SUCCESS;
}

namespace ops {

struct Split : OpDef {
  explicit Split(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT});
    Input("y").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
    Output("head").DataType({ge::DT_FLOAT});
    Output("rows").DataType({ge::DT_INT64});
    Attr("alpha").AttrType(OPTIONAL).Float(0.1F);
    Attr("keep").AttrType(OPTIONAL).Int(0);
    Attr("mode").AttrType(OPTIONAL).String("plain");
    SetInferShape(Infer);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(Split);

}  // namespace ops
