// Calls Pick through aclnn with a list, a strided view and an array, and misuses each step.

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

#include "aclnn_pick.h"

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  std::vector<int32_t> values(64);
  std::iota(values.begin(), values.end(), 0);
  void* x = nullptr;
  void* y = nullptr;
  aclrtMalloc(&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&y, 12, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 256, values.data(), 256, ACL_MEMCPY_HOST_TO_DEVICE);
  const auto view = [](void* data, int64_t length, int64_t stride, int64_t offset) {
    return aclCreateTensor(&length, 1, ACL_INT32, &stride, offset, ACL_FORMAT_ND, &length, 1, data);
  };
  const aclTensor* items[] = {view(x, 32, 1, 0), view(x, 32, 2, 1)};
  const aclTensorList* list = aclCreateTensorList(items, 2);
  const int64_t ends[] = {2, 30};
  const aclIntArray* range = aclCreateIntArray(ends, 2);
  const aclTensor* out = view(y, 3, 1, 0);

  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  const auto prepare = [&](int64_t step, const aclTensor* output) {
    return aclnnPickGetWorkspaceSize(list, range, step, nullptr, nullptr, output, &bytes,
                                     &executor);
  };
  std::printf("null %d\n", prepare(10, nullptr));
  std::printf("overlong %d\n", prepare(10, view(y, 4, 1, 0)));
  std::printf("refused %d\n", prepare(-1, out));
  std::printf("unbuilt %d\n", prepare(2, out));
  std::printf("prepared %d\n", prepare(10, out));
  aclDestroyTensorList(list);
  std::printf("ran %d\n", aclnnPick(nullptr, bytes, executor, nullptr));
  std::printf("again %d\n", aclnnPick(nullptr, bytes, executor, nullptr));
  std::printf("stale %d\n", aclDestroyTensor(items[0]));
  std::printf("synchronised %d\n", aclrtSynchronizeStream(nullptr));
  aclrtMemcpy(values.data(), 256, y, 12, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("y %d,%d,%d\n", values[0], values[1], values[2]);
  return aclFinalize();
}
