// A grid of SIMT blocks, each of which reverses its 64 numbers. Exits with 1 if one is wrong.
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

__global__ void reverse(int32_t* out) {
  __ubuf__ int32_t shared[64];
  const uint32_t block = blockIdx.x + gridDim.x * blockIdx.y;
  const uint32_t self = threadIdx.x + blockDim.x * threadIdx.y;
  shared[self] = block * 64 + self;
  asc_syncthreads();
  out[block * 64 + self] = shared[63 - self];
}

int main() {
  constexpr int kCount = 20 * 3 * 64;
  static int32_t values[kCount];
  void* out = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&out, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST);
  reverse<<<dim3(20, 3), dim3(32, 2), 0, nullptr>>>((int32_t*)out);
  int wrong = aclrtSynchronizeDevice() != ACL_SUCCESS;
  aclrtMemcpy(values, sizeof(values), out, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST);
  for (int i = 0; i < kCount; ++i) wrong |= values[i] != (i ^ 63);
  aclrtFree(out);
  return wrong;
}
