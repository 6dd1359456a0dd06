// Passes the left and the right half of a 4 x 6 matrix, and prints all of it.

#include <cstdio>
#include <numeric>

#include "aclnn_swap_firsts.h"

int main() {
  const int64_t view[] = {4, 3}, strides[] = {6, 1}, stored = 24;
  int32_t values[stored];
  std::iota(values, values + stored, 0);
  void* memory = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&memory, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(memory, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  const auto from = [&](int64_t offset) {
    return aclCreateTensor(view, 2, ACL_INT32, strides, offset, ACL_FORMAT_ND, &stored, 1, memory);
  };
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnSwapFirstsGetWorkspaceSize(from(0), from(3), &workspace, &executor) != 0 ||
      aclnnSwapFirsts(nullptr, workspace, executor, nullptr) != 0 ||
      aclrtSynchronizeDevice() != 0) {
    return 1;
  }
  aclrtMemcpy(values, sizeof values, memory, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  for (const int32_t value : values) std::printf("%d ", value);
}
