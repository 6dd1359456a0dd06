#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Narrow)
TILING_DATA_FIELD_DEF(uint8_t, rows);
TILING_DATA_FIELD_DEF(uint8_t, columns);
TILING_DATA_FIELD_DEF(int32_t, divisor);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(RowSum, Narrow)

BEGIN_TILING_DATA_DEF(Wide)
TILING_DATA_FIELD_DEF(int32_t, divisor);
TILING_DATA_FIELD_DEF(uint64_t, columns);
TILING_DATA_FIELD_DEF(uint64_t, rows);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(RowSum_2, Wide)
}  // namespace optiling
