#include <gtest/gtest.h>

#include <set>

#include "acl/acl.h"
#include "securec.h"

// The ACL calls that describe things, and the rarer forms of the others.
namespace {

class AclQueries : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(aclInit(nullptr), ACL_ERROR_NONE);
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  }
  void TearDown() override {
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
    EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
  }
};

TEST(AclErrors, EachHasACodeOfItsOwn) {
  const std::set<int> codes{ACL_ERROR_BAD_ALLOC,
                            ACL_ERROR_FAILURE,
                            ACL_ERROR_INTERNAL_ERROR,
                            ACL_ERROR_RT_AICORE_EXCEPTION,
                            ACL_ERROR_RT_AICORE_TIMEOUT,
                            ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                            ACL_SUCCESS};
  EXPECT_EQ(codes.size(), 7U);
}

TEST_F(AclQueries, DescribeOneDeviceOfTheDefaultChip) {
  int32_t device = -1;
  uint32_t devices = 0;
  int64_t cores = 0;
  size_t free_bytes = 0, all_bytes = 0;
  aclrtRunMode mode = ACL_DEVICE;
  aclrtContext context = nullptr;
  aclrtFloatOverflowMode overflow = ACL_RT_OVERFLOW_MODE_SATURATION;
  EXPECT_TRUE(aclrtGetDevice(&device) == ACL_SUCCESS && device == 0);
  EXPECT_TRUE(aclrtGetDeviceCount(&devices) == ACL_SUCCESS && devices == 1);
  EXPECT_TRUE(aclrtGetRunMode(&mode) == ACL_SUCCESS && mode == ACL_HOST);
  EXPECT_TRUE(aclrtGetCurrentContext(&context) == ACL_SUCCESS && context != nullptr);
  EXPECT_TRUE(aclrtGetDeviceSatMode(&overflow) == ACL_SUCCESS &&
              overflow == ACL_RT_OVERFLOW_MODE_INFNAN);
  EXPECT_TRUE(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &cores) == ACL_SUCCESS &&
              cores == 48);
  EXPECT_TRUE(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &all_bytes) == ACL_SUCCESS &&
              0 < free_bytes && free_bytes <= all_bytes);
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
}

TEST_F(AclQueries, DescriptionsKeepWhatTheyAreGiven) {
  EXPECT_EQ(aclFloatToFloat16(-2.5F), 0xC100);
  EXPECT_EQ(aclFloat16ToFloat(0x3555), 0.333251953125F);
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2U);
  int64_t dims[] = {2, 3};
  aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT, 2, dims, ACL_FORMAT_NC);
  aclSetTensorDescName(desc, "x");
  EXPECT_STREQ(aclGetTensorDescName(desc), "x");
  EXPECT_EQ(aclGetTensorDescFormat(desc), ACL_FORMAT_NC);
  EXPECT_EQ(aclGetTensorDescNumDims(desc), 2U);
  aclDestroyTensorDesc(desc);
  aclDataBuffer* buffer = aclCreateDataBuffer(nullptr, 0);
  EXPECT_EQ(aclUpdateDataBuffer(buffer, dims, sizeof(dims)), ACL_SUCCESS);
  EXPECT_EQ(aclGetDataBufferSize(buffer), 16U);
  EXPECT_EQ(aclDestroyDataBuffer(buffer), ACL_SUCCESS);
}

TEST_F(AclQueries, AnEventCompletesAfterTheCopyOfRowsBeforeIt) {
  void *host = nullptr, *device = nullptr;
  aclrtEvent event = nullptr;
  aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  ASSERT_EQ(aclrtMallocHost(&host, 5), ACL_SUCCESS);
  ASSERT_EQ(aclrtMallocAlign32(&device, 6, ACL_MEM_MALLOC_NORMAL_ONLY), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(device, 6, "abcdef", 6, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy2dAsync(host, 2, device, 3, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST, nullptr),
            ACL_SUCCESS);
  EXPECT_EQ(aclrtRecordEvent(event, nullptr), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeEvent(event), ACL_SUCCESS);
  EXPECT_TRUE(aclrtQueryEventStatus(event, &status) == ACL_SUCCESS &&
              status == ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_EQ(std::string(static_cast<char*>(host), 4), "abde");
  EXPECT_EQ(aclrtResetEvent(event, nullptr), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyEvent(event) | aclrtFree(device) | aclrtFreeHost(host), ACL_SUCCESS);
}

TEST_F(AclQueries, TheForcedAndCachedFormsDoWhatThePlainOnesDo) {
  void *memory = nullptr, *flags = nullptr;
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  ASSERT_EQ(aclrtMallocCached(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_FAST_SYNC), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemsetAsync(memory, 4, 7, 4, stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyStreamForce(stream), ACL_SUCCESS);
  EXPECT_EQ(static_cast<char*>(memory)[3], 7);
  EXPECT_TRUE(aclrtGetHardwareSyncAddr(&flags) == ACL_SUCCESS && flags != nullptr);
  EXPECT_EQ(aclrtDestroyEvent(event) | aclrtFree(memory), ACL_SUCCESS);
  EXPECT_EQ(aclrtResetDeviceForce(0), ACL_SUCCESS);
  EXPECT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
}

TEST(Securec, WritesOnlyWhatFits) {
  char text[6] = {};
  const errno_t filled = memset_s(text, sizeof(text), 'x', 5);
  EXPECT_EQ(filled, EOK);
  EXPECT_EQ(memmove_s(text + 1, 5, "ab", 2), EOK);
  EXPECT_STREQ(text, "xabxx");
  EXPECT_NE(strcpy_s(text, sizeof(text), "too long"), EOK);
  EXPECT_EQ(strncpy_s(text, sizeof(text), "too long", 3), EOK);
  EXPECT_STREQ(text, "too");
  EXPECT_EQ(sprintf_s(text, sizeof(text), "%d", 123456), -1);
  EXPECT_EQ(snprintf_s(text, sizeof(text), 5, "%d", 12345), 5);
  const auto print = [&](const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf_s(text, sizeof(text), 5, format, arguments);
    va_end(arguments);
  };
  print("%s!", "so");
  EXPECT_STREQ(text, "so!");
}

}  // namespace
