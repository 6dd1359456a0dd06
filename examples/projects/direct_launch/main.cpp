// Squares 4096 numbers on all the chip's cores that divide them, and checks the result.

#include <cstdio>
#include <vector>

#include "tiling/platform/platform_ascendc.h"
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void square(GM_ADDR x, GM_ADDR y, uint32_t tileLength);
#else
#include "acl/acl.h"
void square_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* y, uint32_t tileLength);
#endif

constexpr uint32_t kLength = 4096;
constexpr size_t kBytes = kLength * sizeof(float);

#ifdef ASCENDC_CPU_DEBUG

static void Square(std::vector<float>& values, uint32_t blockDim) {
  auto* x = static_cast<uint8_t*>(AscendC::GmAlloc(kBytes));
  auto* y = static_cast<uint8_t*>(AscendC::GmAlloc(kBytes));
  memcpy_s(x, kBytes, values.data(), kBytes);
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(square, blockDim, x, y, kLength / blockDim);
  memcpy_s(values.data(), kBytes, y, kBytes);
  AscendC::GmFree(x);
  AscendC::GmFree(y);
}

#else

// As in many samples, a failed call is only printed.
static void Check(aclError status) {
  if (status != ACL_SUCCESS) std::fprintf(stderr, "ACL error %d\n", status);
}

static void Square(std::vector<float>& values, uint32_t blockDim) {
  aclrtStream stream = nullptr;
  uint8_t* x = nullptr;
  uint8_t* y = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));
  Check(aclrtMalloc(reinterpret_cast<void**>(&x), kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMalloc(reinterpret_cast<void**>(&y), kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(x, kBytes, values.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE));
  square_do(blockDim, stream, x, y, kLength / blockDim);
  Check(aclrtSynchronizeStream(stream));
  Check(aclrtMemcpy(values.data(), kBytes, y, kBytes, ACL_MEMCPY_DEVICE_TO_HOST));
  Check(aclrtFree(x));
  Check(aclrtFree(y));
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
}

#endif

int main() {
  uint32_t blockDim = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv();
  while (kLength % blockDim != 0) --blockDim;

  std::vector<float> values(kLength);
  for (uint32_t i = 0; i < kLength; ++i) values[i] = static_cast<float>(i);
  Square(values, blockDim);
  uint32_t wrong = 0;
  for (uint32_t i = 0; i < kLength; ++i) wrong += values[i] != static_cast<float>(i * i);
  std::printf("%u of %u squares are wrong, on %u cores\n", wrong, kLength, blockDim);
  return wrong == 0 ? 0 : 1;
}
