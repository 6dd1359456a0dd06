#include "../op_kernel/pick_tiling_key.h"
#include "log/log.h"
#include "pick_tiling_data.h"
#include "register/op_impl_registry.h"
#include "util/math_util.h"

namespace {

struct CompileInfo {
  uint32_t cores = 0;
};

ge::graphStatus Prepare(gert::TilingParseContext* context) {
  context->GetCompiledInfo<CompileInfo>()->cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t* range = context->GetRequiredInputTensor(1)->GetData<int64_t>();
  OP_CHECK_NULL_WITH_CONTEXT(context, range);
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const int step = *attrs->GetAttrPointer<int>(0);
  OP_CHECK_IF(step < 0, OP_LOGE(context, "step is %d", step), return ge::GRAPH_FAILED);

  auto* tiling = context->GetTilingData<PickTilingData>();
  tiling->cores = context->GetCompileInfo<CompileInfo>()->cores;
  tiling->spans[1] = {static_cast<int16_t>(range[0]), static_cast<int16_t>(range[1])};
  tiling->count = Ops::Base::CeilDiv<int64_t>(range[1] - range[0], step);
  memcpy_s(tiling->weights, sizeof(tiling->weights), attrs->GetListFloat(2)->GetData(), 8);
  ASCENDC_TPL_SEL_PARAM(context, context->GetDynamicInputDesc(0, 0)->GetDataType(), step,
                        std::strcmp(attrs->GetStr(1), "minus") == 0);
  return context->SetBlockDim(1);
}

ge::graphStatus Infer(gert::InferShapeContext* context) {
  const int64_t* range = context->GetRequiredInputTensor(1)->GetData<int64_t>();
  const int64_t step = *context->GetAttrs()->GetInt(0);
  *context->GetOutputShape(0) = {Ops::Base::CeilDiv(range[1] - range[0], std::abs(step))};
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Pick).Tiling(Tile).TilingParse<CompileInfo>(Prepare);
IMPL_OP_INFERSHAPE(Pick).InferShape(Infer).InputsDataDependency({1});

}  // namespace
