// Threads pass a counter along, each on a stream of its own, and none waits for any work on the
// host. Only the events order the launches, and a launch that overtook another would lose a digit.

#include <cstdio>
#include <future>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

__global__ __aicore__ void append_digit(GM_ADDR counter, int64_t digit) {
  AscendC::GlobalTensor<int64_t> gm;
  gm.SetGlobalBuffer((__gm__ int64_t*)counter, 1);
  gm.SetValue(0, gm.GetValue(0) * 10 + digit);
  AscendC::DataCacheCleanAndInvalid<int64_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(gm);
}

int main() {
  constexpr int kThreads = 8;
  aclrtContext context = nullptr;
  uint8_t* counter = nullptr;
  aclInit(nullptr);
  aclrtCreateContext(&context, 0);
  aclrtMalloc((void**)&counter, 8, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(counter, 8, 0, 8);

  std::promise<aclrtEvent> recorded[kThreads];
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      aclrtStream stream = nullptr;
      aclrtEvent event = nullptr;
      aclrtSetCurrentContext(context);
      aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_FAST_LAUNCH);
      aclrtCreateEvent(&event);
      if (i > 0) aclrtStreamWaitEvent(stream, recorded[i - 1].get_future().get());
      append_digit<<<1, nullptr, stream>>>(counter, i + 1);
      append_digit<<<1, nullptr, stream>>>(counter, 0);
      aclrtRecordEvent(event, stream);
      recorded[i].set_value(event);
    });
  }
  for (std::thread& thread : threads) thread.join();
  long long digits = 0;
  if (aclrtSynchronizeEvent(recorded[kThreads - 1].get_future().get()) != ACL_SUCCESS) return 1;
  aclrtMemcpy(&digits, 8, counter, 8, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%lld\n", digits);
  return aclFinalize();
}
