// Hands one tiler to code of both string ABIs, and asks ACL about the chip.

#include <cstdio>

#include "acl/acl.h"
#include "runtime/rt.h"
#include "tiling/tiling_api.h"

extern "C" int tile_old(matmul_tiling::MatmulApiTiling* tiler, int base);
extern "C" int tile_new(matmul_tiling::MatmulApiTiling* tiler, int base);

int main() {
  matmul_tiling::MatmulApiTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
  const int refused = tile_old(&tiler, 512) + tile_new(&tiler, 512);
  const int old_m = tile_old(&tiler, 64);
  const int new_m = tile_new(&tiler, 64);
  char soc[32] = {};
  int64_t cores = 0;
  if (rtGetSocVersion(soc, 4) == RT_ERROR_NONE || rtGetSocVersion(soc, sizeof soc) != RT_ERROR_NONE)
    return 1;
  if (aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores) != ACL_SUCCESS) return 1;
  std::printf("%d %d %d %s %d\n", refused, old_m, new_m, soc, static_cast<int>(cores));
}
