#pragma once

#include "register/tilingdata_base.h"

BEGIN_TILING_DATA_DEF(SplitTiling)
TILING_DATA_FIELD_DEF(int64_t, rows);
TILING_DATA_FIELD_DEF(int64_t, columns);
TILING_DATA_FIELD_DEF(int64_t, kept);
TILING_DATA_FIELD_DEF(float, alpha);
TILING_DATA_FIELD_DEF(int32_t, counts);
TILING_DATA_FIELD_DEF(int32_t, adds);
END_TILING_DATA_DEF;
