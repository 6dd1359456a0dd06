// Prints the code of 2 in each of the output's types.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclnn_quantise.h"

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  const int64_t length = 32, step = 1;
  const auto tensor = [&](aclDataType type, void*& data) {
    aclrtMalloc(&data, length * aclDataTypeSize(type), ACL_MEM_MALLOC_HUGE_FIRST);
    return aclCreateTensor(&length, 1, type, &step, 0, ACL_FORMAT_ND, &length, 1, data);
  };
  for (const aclDataType type : {ACL_FLOAT8_E4M3FN, ACL_HIFLOAT8}) {
    void *in, *out, *workspace = nullptr;
    aclTensor *x = tensor(ACL_FLOAT, in), *y = tensor(type, out);
    aclrtMemcpy(in, 128, std::vector<float>(length, 2).data(), 128, ACL_MEMCPY_HOST_TO_DEVICE);
    uint64_t bytes = 0;
    aclOpExecutor* executor;
    if (aclnnQuantiseGetWorkspaceSize(x, y, &bytes, &executor) != 0) return 1;
    if (bytes != 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnQuantise(workspace, bytes, executor, nullptr) != 0) return 1;
    aclrtSynchronizeDevice();
    uint8_t code = 0;
    aclrtMemcpy(&code, 1, out, 1, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%x\n", code);
  }
}
