// hostcore cc --acl ramp_custom.cpp main.cpp -o ramp && ./ramp

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclrtlaunch_ramp_custom.h"
#include "ramp_tiling.h"

static void check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "ACL error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(1);
}

int main() {
  constexpr uint32_t kBlockDim = 8;
  RampTiling tiling{256, 3};
  std::vector<int32_t> z(kBlockDim * tiling.blockLength);
  const size_t bytes = z.size() * sizeof(int32_t);

  aclrtStream stream = nullptr;
  void* device = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  check(aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));

  // A struct that the kernel takes by value is passed by address.
  check(ACLRT_LAUNCH_KERNEL(ramp_custom)(kBlockDim, stream, device, &tiling));
  check(aclrtSynchronizeStream(stream));

  check(aclrtMemcpy(z.data(), bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  check(aclrtFree(device));
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());

  size_t wrong = 0;
  for (size_t i = 0; i < z.size(); ++i) wrong += z[i] != static_cast<int32_t>(i / 256 * 3);
  std::printf("%zu of %zu values are wrong\n", wrong, z.size());
  return wrong == 0 ? 0 : 1;
}
