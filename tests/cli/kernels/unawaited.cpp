// `./unawaited WAIT DEED` launches a kernel, waits in one way or not at all, and then frees or
// reads its argument.
#include <string>

#include "acl/acl.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void mark(GM_ADDR out) { *out = 1; }

int main(int, char** argv) {
  const std::string wait = argv[1];
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  void* data = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  aclrtCreateEvent(&event);
  aclrtMalloc(&data, 1, ACL_MEM_MALLOC_HUGE_FIRST);
  if (wait == "early") aclrtRecordEvent(event, stream);
  mark<<<1, nullptr, stream>>>(static_cast<uint8_t*>(data));
  if (wait != "early") aclrtRecordEvent(event, stream);
  if (wait == "stream") aclrtSynchronizeStream(stream);
  if (wait == "event" || wait == "early") aclrtSynchronizeEvent(event);
  char copy = 0;
  std::string(argv[2]) == "free" ? aclrtFree(data)
                                 : aclrtMemcpy(&copy, 1, data, 1, ACL_MEMCPY_DEVICE_TO_HOST);
  return aclrtSynchronizeStream(stream);
}
