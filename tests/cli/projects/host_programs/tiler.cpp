// Compiled once for each string ABI, with TILE naming the function, and linked into one program.

#include "graph/operator_reg.h"
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"
#include "hostcore/project/operator_library.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/register.h"
#include "runtime/rt.h"
#include "slog.h"
#include "tikicpulib.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(AStructWhoseNameOutgrowsAShortString)
TILING_DATA_FIELD_DEF(uint8_t, small);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 2, pair);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
}  // namespace optiling

// M as it was saved, or 0 after printing why there is no tiling.
extern "C" int TILE(matmul_tiling::MatmulApiTiling* tiler, int base) {
  optiling::AStructWhoseNameOutgrowsAShortString tiling;
  tiler->SetOrgShape(512, 512, 32);
  tiler->SetFixSplit(base, base);
  if (tiler->GetTiling(tiling.cube) != 0) {
    std::printf("%s\n", tiler->failure().c_str());
    return 0;
  }
  int32_t saved[64] = {};
  tiling.SaveToBuffer(saved, sizeof saved);
  // The nested struct starts at byte 16, and M is its second field.
  return saved[5];
}
