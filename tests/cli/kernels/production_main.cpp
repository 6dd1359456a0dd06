#include <algorithm>
#include <cstdio>

#include "acl/acl.h"
#include "aclrtlaunch_products.h"
#ifndef UNSPLIT
#include "aclrtlaunch_called_back.h"
#include "aclrtlaunch_rows.h"
#endif

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclFloat16 host[256];
  void *ones = nullptr, *sums = nullptr;
  for (void** memory : {&ones, &sums}) aclrtMalloc(memory, sizeof(host), ACL_MEM_MALLOC_HUGE_FIRST);
  std::fill_n(host, 256, aclFloatToFloat16(1));
  aclrtMemcpy(ones, sizeof(host), host, sizeof(host), ACL_MEMCPY_HOST_TO_DEVICE);
  const auto print_sums = [&] {
    const int status = aclrtSynchronizeDevice();
    aclrtMemcpy(host, sizeof(host), sums, sizeof(host), ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %g %g\n", status, aclFloat16ToFloat(host[0]), aclFloat16ToFloat(host[255]));
  };
  ACLRT_LAUNCH_KERNEL(products)(1, nullptr, ones, sums);
  print_sums();
#ifndef UNSPLIT
  ACLRT_LAUNCH_KERNEL(rows)(1, nullptr);
  ACLRT_LAUNCH_KERNEL(called_back)(1, nullptr, ones, sums);
  print_sums();
#endif
  aclFinalize();
}
