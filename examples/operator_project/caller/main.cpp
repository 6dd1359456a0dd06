// Calls ScaleAdd through its two aclnn steps, as on an NPU, and checks the result.

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scale_add.h"

namespace {

constexpr int64_t kShape[] = {7, 1001};
constexpr size_t kCount = kShape[0] * kShape[1];
constexpr size_t kBytes = kCount * sizeof(float);

void Check(int status) {
  if (status == ACL_SUCCESS) return;
  const char* reason = aclGetRecentErrMsg();
  std::fprintf(stderr, "error %d: %s\n", status, reason != nullptr ? reason : "");
  std::exit(1);
}

struct DeviceTensor {
  explicit DeviceTensor(const std::vector<float>& values) {
    Check(aclrtMalloc(&data, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclrtMemcpy(data, kBytes, values.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE));
    tensor = aclCreateTensor(kShape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, kShape, 2, data);
  }
  ~DeviceTensor() {
    aclDestroyTensor(tensor);
    aclrtFree(data);
  }

  void* data = nullptr;
  aclTensor* tensor = nullptr;
};

std::vector<float> ScaleAdd(const std::vector<float>& x, const std::vector<float>& y, double alpha,
                            aclrtStream stream) {
  std::vector<float> z(kCount);
  const DeviceTensor xDevice(x), yDevice(y), zDevice(z);
  uint64_t workspaceSize = 0;
  aclOpExecutor* executor = nullptr;
  Check(aclnnScaleAddGetWorkspaceSize(xDevice.tensor, yDevice.tensor, alpha, zDevice.tensor,
                                      &workspaceSize, &executor));
  void* workspace = nullptr;
  if (workspaceSize > 0) Check(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnScaleAdd(workspace, workspaceSize, executor, stream));
  Check(aclrtSynchronizeStream(stream));
  if (workspace != nullptr) Check(aclrtFree(workspace));
  Check(aclrtMemcpy(z.data(), kBytes, zDevice.data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST));
  return z;
}

}  // namespace

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  aclrtStream stream = nullptr;
  Check(aclrtCreateStream(&stream));

  std::vector<float> x(kCount), y(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    x[i] = static_cast<float>(i);
    y[i] = static_cast<float>(i % 13);
  }
  const std::vector<float> z = ScaleAdd(x, y, 0.5, stream);
  size_t wrong = 0;
  for (size_t i = 0; i < kCount; ++i) wrong += z[i] != 0.5F * x[i] + y[i] ? 1 : 0;
  std::printf("%zu of %zu elements are wrong\n", wrong, kCount);

  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return wrong == 0 ? 0 : 1;
}
