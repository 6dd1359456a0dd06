// Adds on the NPU when the vendor's runtime loads and reports a device, and on hostcore otherwise.
// libhostcore exports no ACL symbol, so the two live in one process.
//
//   example_npu_or_cpu [RUNTIME [KERNELS]]
//
// KERNELS is your own kernel library, built with the vendor's compiler, with the usual wrapper
// extern "C" void add_do(void* stream, void* x, void* y, void* z, uint64_t count).
#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "acl/acl.h"  // for its types only
#include "hostcore/elementwise.h"

namespace {

template <class Function>
Function* find(void* library, const char* name) {
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(std::string("cannot load ") + name);
  return reinterpret_cast<Function*>(symbol);
}

#define CALL_ACL(name, ...)                                             \
  if (find<decltype(name)>(runtime, #name)(__VA_ARGS__) != ACL_SUCCESS) \
  throw std::runtime_error(#name " failed")

bool has_device(void* runtime) {
  std::uint32_t devices = 0;
  return runtime != nullptr &&
         find<decltype(aclInit)>(runtime, "aclInit")(nullptr) == ACL_SUCCESS &&
         find<decltype(aclrtGetDeviceCount)>(runtime, "aclrtGetDeviceCount")(&devices) ==
             ACL_SUCCESS &&
         devices != 0;
}

void add_on_npu(void* runtime, void* kernels, const float* x, const float* y, float* z,
                std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  void* device[3];
  CALL_ACL(aclrtSetDevice, 0);
  for (void*& memory : device) CALL_ACL(aclrtMalloc, &memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  CALL_ACL(aclrtMemcpy, device[0], bytes, x, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  CALL_ACL(aclrtMemcpy, device[1], bytes, y, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  find<void(void*, void*, void*, void*, std::uint64_t)>(kernels, "add_do")(
      nullptr, device[0], device[1], device[2], count);
  CALL_ACL(aclrtSynchronizeStream, nullptr);
  CALL_ACL(aclrtMemcpy, z, bytes, device[2], bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  for (void* memory : device) CALL_ACL(aclrtFree, memory);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<float> x(1001, 1.5F);
  const std::vector<float> y(x.size(), 2);
  std::vector<float> z(x.size());

  void* runtime = dlopen(argc > 1 ? argv[1] : "libascendcl.so", RTLD_NOW | RTLD_GLOBAL);
  const bool on_npu = has_device(runtime);
  if (on_npu) {
    add_on_npu(runtime, dlopen(argc > 2 ? argv[2] : "libadd_npu.so", RTLD_NOW), x.data(), y.data(),
               z.data(), z.size());
  } else if (const auto result = hostcore::add(x.data(), y.data(), z.data(), z.size());
             !result.ok()) {
    throw std::runtime_error(to_string(*result.error()));
  }
  const bool right = z == std::vector<float>(z.size(), 3.5F);
  std::printf("added on %s: %s\n", on_npu ? "the NPU" : "hostcore", right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
