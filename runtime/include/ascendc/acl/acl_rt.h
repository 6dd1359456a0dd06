#pragma once

#include "acl/acl_base.h"

// There is one device, number 0. Streams run their work in order, on a thread of their own; a null
// stream is the current context's default one.
#ifdef __cplusplus
extern "C" {
#endif

typedef enum aclrtRunMode { ACL_DEVICE, ACL_HOST } aclrtRunMode;

typedef enum aclrtMemcpyKind {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE,
  ACL_MEMCPY_DEFAULT,
  ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
  ACL_MEMCPY_INNER_DEVICE_TO_DEVICE,
  ACL_MEMCPY_INTER_DEVICE_TO_DEVICE,
} aclrtMemcpyKind;

// All policies give the same memory here.
typedef enum aclrtMemMallocPolicy {
  ACL_MEM_MALLOC_HUGE_FIRST,
  ACL_MEM_MALLOC_HUGE_ONLY,
  ACL_MEM_MALLOC_NORMAL_ONLY,
  ACL_MEM_MALLOC_HUGE_FIRST_P2P,
  ACL_MEM_MALLOC_HUGE_ONLY_P2P,
  ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
  ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
  ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
} aclrtMemMallocPolicy;

typedef enum aclrtMemAttr { ACL_DDR_MEM, ACL_HBM_MEM } aclrtMemAttr;
typedef enum aclrtFloatOverflowMode {
  ACL_RT_OVERFLOW_MODE_SATURATION,
  ACL_RT_OVERFLOW_MODE_INFNAN
} aclrtFloatOverflowMode;
typedef enum aclrtEventRecordedStatus {
  ACL_EVENT_RECORDED_STATUS_NOT_READY,
  ACL_EVENT_RECORDED_STATUS_COMPLETE
} aclrtEventRecordedStatus;
typedef enum aclrtStreamStatus {
  ACL_STREAM_STATUS_COMPLETE,
  ACL_STREAM_STATUS_NOT_READY
} aclrtStreamStatus;

typedef enum aclrtDevAttr {
  ACL_DEV_ATTR_AICPU_CORE_NUM = 1,
  ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
  ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
  ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
  ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE = 301,
  ACL_DEV_ATTR_L2_CACHE_SIZE = 302,
} aclrtDevAttr;

#define ACL_STREAM_FAST_LAUNCH 0x1U
#define ACL_STREAM_FAST_SYNC 0x2U

// Every event can both synchronise and time.
#define ACL_EVENT_SYNC 0x1U
#define ACL_EVENT_TIME_LINE 0x8U

HOSTCORE_API aclError aclrtSetDevice(int32_t deviceId);
HOSTCORE_API aclError aclrtResetDevice(int32_t deviceId);
HOSTCORE_API aclError aclrtResetDeviceForce(int32_t deviceId);
HOSTCORE_API aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value);
// As rtGetC2cCtrlAddr.
HOSTCORE_API aclError aclrtGetHardwareSyncAddr(void** address);
HOSTCORE_API aclError aclrtGetDevice(int32_t* deviceId);
HOSTCORE_API aclError aclrtGetDeviceCount(uint32_t* count);
HOSTCORE_API aclError aclrtGetRunMode(aclrtRunMode* mode);
HOSTCORE_API aclError aclrtSynchronizeDevice(void);
// For streams created afterwards.
HOSTCORE_API aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode);
HOSTCORE_API aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode);

HOSTCORE_API aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId);
HOSTCORE_API aclError aclrtDestroyContext(aclrtContext context);
HOSTCORE_API aclError aclrtSetCurrentContext(aclrtContext context);
HOSTCORE_API aclError aclrtGetCurrentContext(aclrtContext* context);

// Padded to whole 32-byte blocks, and by aclrtMalloc with one more.
HOSTCORE_API aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy);
HOSTCORE_API aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy);
HOSTCORE_API aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy);
HOSTCORE_API aclError aclrtFree(void* pointer);
HOSTCORE_API aclError aclrtMallocHost(void** pointer, size_t size);
HOSTCORE_API aclError aclrtFreeHost(void* pointer);
HOSTCORE_API aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t* freeBytes,
                                      size_t* totalBytes);

// As on the device, the forms without a stream do not wait for any stream.
HOSTCORE_API aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                                  aclrtMemcpyKind kind);
HOSTCORE_API aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                                       aclrtMemcpyKind kind, aclrtStream stream);
HOSTCORE_API aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                                    size_t width, size_t height, aclrtMemcpyKind kind);
HOSTCORE_API aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src,
                                         size_t srcPitch, size_t width, size_t height,
                                         aclrtMemcpyKind kind, aclrtStream stream);
HOSTCORE_API aclError aclrtMemset(void* pointer, size_t maxCount, int32_t value, size_t count);
HOSTCORE_API aclError aclrtMemsetAsync(void* pointer, size_t maxCount, int32_t value, size_t count,
                                       aclrtStream stream);

HOSTCORE_API aclError aclrtCreateStream(aclrtStream* stream);
HOSTCORE_API aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority,
                                                  uint32_t flag);
// It too finishes the stream's work.
HOSTCORE_API aclError aclrtDestroyStreamForce(aclrtStream stream);
// Both return the first kernel fault since the last synchronise.
HOSTCORE_API aclError aclrtDestroyStream(aclrtStream stream);
HOSTCORE_API aclError aclrtSynchronizeStream(aclrtStream stream);
// Milliseconds, or -1 for no limit.
HOSTCORE_API aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout);
HOSTCORE_API aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);

HOSTCORE_API aclError aclrtCreateEvent(aclrtEvent* event);
HOSTCORE_API aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag);
HOSTCORE_API aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag);
HOSTCORE_API aclError aclrtDestroyEvent(aclrtEvent event);
HOSTCORE_API aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
HOSTCORE_API aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
HOSTCORE_API aclError aclrtSynchronizeEvent(aclrtEvent event);
HOSTCORE_API aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
// Waits for the event's latest record; for nothing if it has none.
HOSTCORE_API aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
// The time on this CPU, not an estimate for the NPU.
HOSTCORE_API aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);

#ifdef __cplusplus
}
#endif
