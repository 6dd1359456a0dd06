#include <cstdio>

#include "acl/acl.h"

int main() {
  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  aclrtArgsHandle arguments = nullptr;
  aclrtParamHandle parameter = nullptr;
  void* out = nullptr;
  float value = 0.5F;
  int32_t terms[3] = {1, 2, 3};
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&out, sizeof value, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtBinaryLoadFromFile("out/fatbin/kernels/kernels.o", nullptr, &binary);
  const aclError unknown = aclrtBinaryGetFunction(binary, "other", &function);
  aclrtBinaryGetFunction(binary, "mix", &function);
  aclrtKernelArgsInit(function, &arguments);
  aclrtKernelArgsAppend(arguments, &out, sizeof out, &parameter);
  aclrtKernelArgsAppend(arguments, &value, sizeof value, &parameter);
  const aclError too_few =
      aclrtLaunchKernelWithConfig(function, 1, nullptr, nullptr, arguments, nullptr);
  aclrtKernelArgsAppend(arguments, terms, sizeof terms, &parameter);
  aclrtKernelArgsFinalize(arguments);
  aclrtLaunchKernelWithConfig(function, 1, nullptr, nullptr, arguments, nullptr);
  aclrtBinaryUnLoad(binary);
  aclrtSynchronizeDevice();
  aclrtMemcpy(&value, sizeof value, out, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d %d %g %s\n", unknown, too_few, value, aclrtGetSocName());
  return aclFinalize();
}
