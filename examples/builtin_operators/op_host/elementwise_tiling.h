#pragma once

#include "hostcore/elementwise_tiling.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ElementwiseTilingData)
TILING_DATA_FIELD_DEF(uint32_t, smallCoreDataNum);
TILING_DATA_FIELD_DEF(uint32_t, bigCoreDataNum);
TILING_DATA_FIELD_DEF(uint32_t, finalBigTileNum);
TILING_DATA_FIELD_DEF(uint32_t, finalSmallTileNum);
TILING_DATA_FIELD_DEF(uint32_t, tileDataNum);
TILING_DATA_FIELD_DEF(uint32_t, smallTailDataNum);
TILING_DATA_FIELD_DEF(uint32_t, bigTailDataNum);
TILING_DATA_FIELD_DEF(uint32_t, tailBlockNum);
TILING_DATA_FIELD_DEF(uint64_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, buffers);
TILING_DATA_FIELD_DEF(uint32_t, tail);
TILING_DATA_FIELD_DEF(uint32_t, scratchBytes);
END_TILING_DATA_DEF;

// Tiles the first input with one of hostcore's planners, plan_add or plan_ceil.
template <auto Planner>
ge::graphStatus TileElementwise(gert::TilingContext* context) {
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const hostcore::ElementwisePlan plan = Planner(
      context->GetInputShape(0)->GetStorageShape().GetShapeSize(),
      ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType()), {.chip = &platform.chip()});

  const hostcore::TilingData& data = plan.tiling.data;
  ElementwiseTilingData tiling;
  tiling.set_smallCoreDataNum(data.smallCoreDataNum);
  tiling.set_bigCoreDataNum(data.bigCoreDataNum);
  tiling.set_finalBigTileNum(data.finalBigTileNum);
  tiling.set_finalSmallTileNum(data.finalSmallTileNum);
  tiling.set_tileDataNum(data.tileDataNum);
  tiling.set_smallTailDataNum(data.smallTailDataNum);
  tiling.set_bigTailDataNum(data.bigTailDataNum);
  tiling.set_tailBlockNum(data.tailBlockNum);
  tiling.set_totalLength(plan.elements);
  tiling.set_buffers(plan.buffers);
  tiling.set_tail(static_cast<uint32_t>(plan.tail));
  tiling.set_scratchBytes(plan.scratch_bytes);

  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  return context->SetBlockDim(plan.tiling.block_dim);
}

// Every input has the output's shape.
inline ge::graphStatus InferElementwiseShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  for (size_t i = 1; i < context->GetComputeNodeInputNum(); ++i) {
    if (*context->GetInputShape(i) != *context->GetInputShape(0)) return ge::GRAPH_FAILED;
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
