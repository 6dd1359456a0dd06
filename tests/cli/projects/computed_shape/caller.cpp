#include <cstdio>

#include "aclnn_positives.h"

int main() {
  const int64_t length = 5;
  int32_t values[length] = {4, -1, 0, 7, -3};
  void* memory[2] = {};
  aclTensor* tensors[2] = {};
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (int i = 0; i < 2; ++i) {
    aclrtMalloc(&memory[i], sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    tensors[i] =
        aclCreateTensor(&length, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &length, 1, memory[i]);
  }
  aclrtMemcpy(memory[0], sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnPositivesGetWorkspaceSize(tensors[0], tensors[1], &workspace, &executor) != 0) return 1;
  if (aclnnPositives(nullptr, workspace, executor, nullptr) != 0) return 1;

  int64_t* shape = nullptr;
  uint64_t rank = 0;
  aclGetViewShape(tensors[1], &shape, &rank);
  aclrtMemcpy(values, sizeof values, memory[1], shape[0] * sizeof(int32_t),
              ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("rank %d, length %d: %d %d\n", int(rank), int(shape[0]), values[0], values[1]);
  delete[] shape;
}
