#include <malloc.h>

#include <sys/wait.h>
#include <unistd.h>
#include <atomic>
#include <future>
#include <thread>

#include "aclnnop/aclnn_add.h"
#include "hostcore/acl_launch.h"
#include "hostcore/elementwise.h"
#include "support/kernel_test.h"

namespace hostcore::testing {
namespace {

class Acl : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(aclInit(nullptr), ACL_SUCCESS);
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  }
  void TearDown() override { EXPECT_EQ(aclFinalize(), ACL_SUCCESS); }

  // Keeps the stream busy until the promise is kept.
  std::promise<void> hold(aclrtStream held) {
    std::promise<void> release;
    acl::enqueue(held, [released = release.get_future().share()](const RunOptions&) {
      released.wait();
      return LaunchResult{};
    });
    return release;
  }

  aclrtStream stream = nullptr;
};

template <class T = void>
T* device_memory(std::size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  return static_cast<T*>(memory);
}

// Adds 1 to the counter, or faults.
aclError launch_increment(aclrtStream stream, std::int32_t* counter, bool faults) {
  return acl::enqueue(stream, [=](const RunOptions& options) {
    return launch(
        {.kernel = "increment", .block_dim = 4, .options = options},
        [=](std::int32_t* address) {
          if (AscendC::GetBlockIdx() != 3) return;
          AscendC::GlobalTensor<std::int32_t> gm;
          gm.SetGlobalBuffer(address);
          gm.SetValue(faults ? 1000 : 0, gm.GetValue(0) + 1);
        },
        counter);
  });
}

TEST(AclSetUp, ComesInOrder) {
  void* memory = nullptr;
  EXPECT_EQ(aclrtMalloc(&memory, 1, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_UNINITIALIZE);
  EXPECT_EQ(aclInit("no/such/file.json"), ACL_ERROR_INVALID_FILE);
  EXPECT_EQ(aclInit(nullptr), ACL_SUCCESS);
  EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
  EXPECT_EQ(aclrtMalloc(&memory, 1, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL);
  EXPECT_EQ(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
}

TEST_F(Acl, APollIsADeadlockOnlyOnceNobodyElseCanAnswerIt) {
  auto* flag = device_memory<std::int32_t>(32);
  std::atomic<int> reads = 0;
  const auto poll = [&] {
    *flag = 0;
    return acl::enqueue(stream, [&](const RunOptions& options) {
      const auto kernel = [&] {
        AscendC::GlobalTensor<std::int32_t> gm;
        gm.SetGlobalBuffer(flag);
        while (gm.GetValue(0) == 0) ++reads;
      };
      return launch({.options = options}, kernel);
    });
  };
  ASSERT_EQ(poll(), ACL_SUCCESS);
  aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
  while (reads < 1'000'000 && status == ACL_STREAM_STATUS_NOT_READY)
    aclrtStreamQuery(stream, &status);
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  EXPECT_EQ(aclrtSynchronizeStream(stream), 507014);
}

TEST_F(Acl, ACapturedLaunchRunsOnlyWhenReplayed) {
  auto* counter = device_memory<std::int32_t>(4);
  aclrtEvent event = nullptr;
  aclmdlRI model = nullptr;
  ASSERT_EQ(aclrtCreateEvent(&event), ACL_SUCCESS);
  EXPECT_EQ(aclmdlRICaptureEnd(stream, &model), ACL_ERROR_RT_PARAM_INVALID);
  ASSERT_EQ(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), ACL_SUCCESS);
  launch_increment(stream, counter, false);
  EXPECT_EQ(aclrtRecordEvent(event, stream), ACL_ERROR_RT_PARAM_INVALID);
  ASSERT_EQ(aclmdlRICaptureEnd(stream, &model), ACL_SUCCESS);
  for (int replays = 0; replays < 3; ++replays) {
    ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
    EXPECT_EQ(*counter, replays);
    ASSERT_EQ(aclmdlRIExecuteAsync(model, stream), ACL_SUCCESS);
  }
  EXPECT_EQ(aclmdlRIDestroy(model), ACL_SUCCESS);
  EXPECT_EQ(aclmdlRIExecuteAsync(model, stream), ACL_ERROR_RT_PARAM_INVALID);
}

TEST_F(Acl, MemoryMisuseIsAnErrorCode) {
  char host[256] = {};
  char* device = device_memory<char>(100);
  void* none = nullptr;
  EXPECT_EQ(aclrtMalloc(&none, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMalloc(&none, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST),
            ACL_ERROR_RT_MEMORY_ALLOCATION);
  EXPECT_EQ(aclrtMemcpy(device, 160, host, 160, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(device, 256, host, 161, ACL_MEMCPY_HOST_TO_DEVICE),
            ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpy(device, 99, host, 100, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpy(host, 256, host + 8, 8, ACL_MEMCPY_DEVICE_TO_HOST),
            ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemset(device + 100, 100, 0, 100), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtFree(device + 1), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtFreeHost(device), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtFree(device), ACL_SUCCESS);
  EXPECT_EQ(aclrtFree(device), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(aclrtMemcpy(host, 256, device, 8, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_INVALID_PARAM);
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclrtMemcpy: the source has been freed");
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST_F(Acl, Memcpy2dFollowsBothPitches) {
  char* device = device_memory<char>(6);
  char host[] = "......";
  ASSERT_EQ(aclrtMemcpy2d(device, 3, "abcdefgh", 4, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  ASSERT_EQ(aclrtMemcpy2d(host, 2, device, 3, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  EXPECT_STREQ(host, "abef..");
}

TEST_F(Acl, StaleHandlesAreErrorCodes) {
  aclrtEvent event = nullptr;
  aclrtContext context = nullptr;
  ASSERT_EQ(aclrtCreateEvent(&event), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateContext(&context, 0), ACL_SUCCESS);
  for (const aclError expected : {ACL_SUCCESS, ACL_ERROR_RT_PARAM_INVALID}) {
    EXPECT_EQ(aclrtDestroyStream(stream), expected);
    EXPECT_EQ(aclrtDestroyEvent(event), expected);
  }
  EXPECT_EQ(aclrtDestroyContext(context), ACL_SUCCESS);
  EXPECT_EQ(aclrtSetCurrentContext(context), ACL_ERROR_RT_CONTEXT_NULL);
  // A launch with no return value must not fail unseen.
  EXPECT_EQ(launch_increment(stream, nullptr, false), ACL_ERROR_RT_PARAM_INVALID);
  EXPECT_EQ(aclrtSynchronizeDevice(), ACL_ERROR_RT_PARAM_INVALID);
}

TEST_F(Acl, AStreamIsAsynchronousAndInOrderAndOutlivesAFree) {
  auto* counter = device_memory<std::int32_t>(4);
  std::int32_t result = 0;
  std::promise<void> release = hold(stream);
  aclrtMemsetAsync(counter, 4, 1, 1, stream);
  launch_increment(stream, counter, false);
  aclrtMemcpyAsync(&result, 4, counter, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  EXPECT_EQ(aclrtFree(counter), ACL_SUCCESS);
  const std::jthread slow_host([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    release.set_value();
  });
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 1), ACL_SUCCESS);
  EXPECT_EQ(result, 2);
}

// Keeps copying the flag in, and counts its rounds or not. A store to the flag by the host would be
// a data race, so a variable of the test's ends the loop.
aclError launch_poll(aclrtStream stream, std::int32_t* flag, bool counts,
                     const std::atomic<bool>& is_released) {
  return acl::enqueue(stream, [=, &is_released](RunOptions options) {
    options.threads = 1;
    return launch({.block_dim = 2, .options = options}, [&] {
      AscendC::TPipe pipe;
      const auto ub = make_local<std::int32_t>(pipe, 8);
      AscendC::GlobalTensor<std::int32_t> gm;
      gm.SetGlobalBuffer(flag);
      for (volatile std::uint64_t rounds = 0; !is_released;) {
        AscendC::DataCopy(ub, gm, 8);
        if (counts) rounds = rounds + 1;
      }
    });
  });
}

TEST_F(Acl, ATimeoutEndsTheWaitForAPollButNotThePoll) {
  auto* flag = device_memory<std::int32_t>(32);
  for (const bool counts : {false, true}) {
    std::atomic<bool> is_released = false;
    launch_poll(stream, flag, counts, is_released);
    // A stuck poll would outlast any timeout. One that counts takes the device's time.
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, counts ? 10 : 3'600'000),
              ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    EXPECT_NE(std::string(aclGetRecentErrMsg()).find("polls GM"), std::string::npos);
    is_released = true;
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  }
}

TEST_F(Acl, ALoopThatTheDeviceWouldFinishInTimeIsWaitedFor) {
  auto* word = device_memory<std::int32_t>(4);
  acl::enqueue(stream, [=](const RunOptions& options) {
    return launch({.options = options}, [=] {
      AscendC::GlobalTensor<std::int32_t> gm;
      gm.SetGlobalBuffer(word);
      for (int i = 0; i < 400'000; ++i) gm.GetValue(0);
    });
  });
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 1), ACL_SUCCESS);
}

TEST_F(Acl, TheBuiltInAddSaturatesAsItsStreamDoes) {
  aclrtStream saturating = nullptr;
  aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION);
  aclrtCreateStream(&saturating);
  Half sums[2] = {60000, 60000};
  float one = 1;
  const std::int64_t length = 1;
  const aclScalar* alpha = aclCreateScalar(&one, ACL_FLOAT);
  for (const int i : {0, 1}) {
    aclTensor* sum =
        aclCreateTensor(&length, 1, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, &sums[i]);
    std::uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    ASSERT_EQ(aclnnAddGetWorkspaceSize(sum, sum, alpha, sum, &bytes, &executor), ACLNN_SUCCESS);
    ASSERT_EQ(aclnnAdd(nullptr, bytes, executor, i == 0 ? stream : saturating), ACLNN_SUCCESS);
    aclDestroyTensor(sum);
  }
  aclDestroyScalar(alpha);
  ASSERT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
  EXPECT_EQ(sums[0].bits(), 0x7C00);
  EXPECT_EQ(sums[1].bits(), 0x7BFF);
}

TEST_F(Acl, AForkedChildIsRefusedItsParentsStream) {
  auto* counter = device_memory<std::int32_t>(4);
  launch_increment(stream, counter, false);
  ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  if (fork() == 0) _exit(launch_increment(stream, counter, false) == ACL_SUCCESS ? 1 : 0);
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
}

TEST_F(Acl, AnEventOrdersOneStreamAfterAnother) {
  auto* counter = device_memory<std::int32_t>(4);
  aclrtEvent start = nullptr, end = nullptr;
  aclrtCreateEvent(&start);
  aclrtCreateEvent(&end);
  aclrtRecordEvent(start, stream);
  std::promise<void> release = hold(stream);
  aclrtMemsetAsync(counter, 4, 9, 1, stream);
  aclrtRecordEvent(end, stream);
  aclrtStreamWaitEvent(nullptr, end);
  launch_increment(nullptr, counter, false);
  float milliseconds = -1;
  EXPECT_NE(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
  aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;
  aclrtStreamQuery(nullptr, &status);
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  release.set_value();
  EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
  EXPECT_EQ(*counter, 10);
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
  EXPECT_GE(milliseconds, 0);
}

TEST_F(Acl, AFaultComesBackFromTheNextSynchroniseOnly) {
  EXPECT_EQ(launch_increment(stream, device_memory<std::int32_t>(4), true), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
  const std::string text = aclGetRecentErrMsg();
  EXPECT_TRUE(text.find("acl_test.cpp") != std::string::npos &&
              text.find("[gm-bounds]") != std::string::npos)
      << text;
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
}

TEST_F(Acl, SaturationModeHoldsForStreamsCreatedAfterwards) {
  aclrtStream saturating = nullptr;
  aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION);
  aclrtCreateStream(&saturating);
  Half sums[2] = {60000, 60000};
  for (const int i : {0, 1}) {
    acl::enqueue(i == 0 ? stream : saturating, [sum = &sums[i]](const RunOptions& options) {
      return add(sum, sum, sum, 1, {}, options);
    });
  }
  ASSERT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
  EXPECT_EQ(sums[0].bits(), 0x7C00);
  EXPECT_EQ(sums[1].bits(), 0x7BFF);
}

// Each thread's every 50th launch faults. Returns how many checks went wrong.
int launch_from_eight_threads(int launches_each) {
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&] {
      aclrtStream own = nullptr;
      aclrtSetDevice(0);
      aclrtCreateStream(&own);
      auto* counter = device_memory<std::int32_t>(4);
      for (int i = 1; i <= launches_each; ++i) {
        launch_increment(own, counter, i % 50 == 0);
        if (i % 25 == 0 && ((aclrtSynchronizeStream(own) != ACL_SUCCESS) != (i % 50 == 0) ||
                            *counter != i - i / 50))
          ++wrong;
      }
      aclrtFree(counter);
      aclrtDestroyStream(own);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return wrong;
}

TEST_F(Acl, DescriptionsAndBuffersKeepWhatTheyAreGivenUntilDestroyed) {
  std::int64_t dims[] = {3, 5};
  const aclTensorDesc* desc = aclCreateTensorDesc(ACL_BF16, 2, dims, ACL_FORMAT_ND);
  EXPECT_EQ(aclGetTensorDescElementCount(desc), 15U);
  EXPECT_EQ(aclGetTensorDescSize(desc), 30U);
  EXPECT_EQ(aclGetTensorDescDim(desc, 1), 5);
  EXPECT_EQ(aclGetTensorDescDimV2(desc, 2, dims), ACL_ERROR_INVALID_PARAM);
  aclDestroyTensorDesc(desc);
  EXPECT_EQ(aclGetTensorDescType(desc), ACL_DT_UNDEFINED);

  const aclDataBuffer* buffer = aclCreateDataBuffer(dims, sizeof(dims));
  EXPECT_EQ(aclGetDataBufferAddr(buffer), dims);
  EXPECT_EQ(aclGetDataBufferSizeV2(buffer), 16U);
  EXPECT_EQ(aclDestroyDataBuffer(buffer), ACL_SUCCESS);
  EXPECT_EQ(aclDestroyDataBuffer(buffer), ACL_ERROR_INVALID_PARAM);
}

TEST_F(Acl, EightThreadsMake100000LaunchesWithFaultsAndNoGrowth) {
  EXPECT_EQ(launch_from_eight_threads(100), 0);
  const std::size_t before = mallinfo2().uordblks;
  EXPECT_EQ(launch_from_eight_threads(12500), 0);
  // Under one byte for each launch.
  EXPECT_LT(mallinfo2().uordblks, before + 100000);
}

}  // namespace
}  // namespace hostcore::testing
