// Stands in for the vendor's runtime and a kernel library, so that the example's NPU branch is
// tested on machines that have neither.
#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" {

int aclInit(const char*) { return 0; }
int aclrtSetDevice(int) { return 0; }
int aclrtSynchronizeStream(void*) { return 0; }

int aclrtGetDeviceCount(std::uint32_t* count) {
  *count = 1;
  return 0;
}

int aclrtMalloc(void** memory, std::size_t bytes, int) {
  *memory = std::malloc(bytes);
  return 0;
}

int aclrtFree(void* memory) {
  std::free(memory);
  return 0;
}

int aclrtMemcpy(void* dst, std::size_t, const void* src, std::size_t bytes, int) {
  std::memcpy(dst, src, bytes);
  return 0;
}

void add_do(void*, void* x, void* y, void* z, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i)
    static_cast<float*>(z)[i] = static_cast<float*>(x)[i] + static_cast<float*>(y)[i];
}
}
