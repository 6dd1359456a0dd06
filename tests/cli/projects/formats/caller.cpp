// Passes a 10 x 20 matrix as FRACTAL_NZ, and prints the first and the last element of z's blocks.

#include <cstdio>

#include "aclnn_describe.h"

int main() {
  const int64_t view[] = {10, 20};
  const int64_t blocks[] = {3, 1, 16, 8};
  int32_t values[3 * 16 * 8] = {};
  void* memory[2] = {};
  aclTensor* tensors[2] = {};
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (int i = 0; i < 2; ++i) {
    aclrtMalloc(&memory[i], sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    tensors[i] = aclCreateTensor(view, 2, ACL_INT32, nullptr, 0, ACL_FORMAT_FRACTAL_NZ, blocks, 4,
                                 memory[i]);
  }
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnDescribeGetWorkspaceSize(tensors[0], nullptr, nullptr, nullptr, tensors[1], &workspace,
                                    &executor) != 0 ||
      aclnnDescribe(nullptr, workspace, executor, nullptr) != 0 || aclrtSynchronizeDevice() != 0) {
    return 1;
  }
  aclrtMemcpy(values, sizeof values, memory[1], sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d %d\n", values[0], values[3 * 16 * 8 - 1]);
}
