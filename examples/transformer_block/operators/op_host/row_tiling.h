#pragma once

#include <algorithm>

#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(RowTilingData)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(float, epsilon);
END_TILING_DATA_DEF;

// The cores take the output's rows in turn, and each holds up to five rows of floats in UB.
inline ge::graphStatus TileRows(gert::TilingContext* context, float epsilon) {
  const gert::Shape& shape = context->GetOutputShape(0)->GetStorageShape();
  const uint64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  const uint64_t rows = shape.GetShapeSize() / columns;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
  if (5 * (columns * sizeof(float) + 32) > ubBytes) return ge::GRAPH_FAILED;

  RowTilingData tiling;
  tiling.set_rows(rows);
  tiling.set_columns(columns);
  tiling.set_epsilon(epsilon);
  gert::TilingData* raw = context->GetRawTilingData();
  tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
  raw->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(std::min<uint64_t>(rows, platform.GetCoreNumAiv()));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling
