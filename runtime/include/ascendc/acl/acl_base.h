#pragma once

#include <stddef.h>
#include <stdint.h>

#include "hostcore/export.h"
#include "hostcore/program_chip.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int aclError;
typedef void* aclrtStream;
typedef void* aclrtEvent;
typedef void* aclrtContext;
typedef uint16_t aclFloat16;
typedef struct aclTensorDesc aclTensorDesc;
typedef struct aclDataBuffer aclDataBuffer;

static const int ACL_SUCCESS = 0;
static const int ACL_ERROR_NONE = 0;
static const int ACL_ERROR_INVALID_PARAM = 100000;
static const int ACL_ERROR_UNINITIALIZE = 100001;
static const int ACL_ERROR_REPEAT_INITIALIZE = 100002;
static const int ACL_ERROR_INVALID_FILE = 100003;
static const int ACL_ERROR_RT_PARAM_INVALID = 107000;
static const int ACL_ERROR_RT_INVALID_DEVICEID = 107001;
static const int ACL_ERROR_RT_CONTEXT_NULL = 107002;
static const int ACL_ERROR_BAD_ALLOC = 200000;
static const int ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
static const int ACL_ERROR_INTERNAL_ERROR = 500000;
static const int ACL_ERROR_FAILURE = 500001;
static const int ACL_ERROR_RT_AICORE_TIMEOUT = 507014;
static const int ACL_ERROR_RT_AICORE_EXCEPTION = 507015;
static const int ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;
static const int ACL_ERROR_RT_STREAM_SYNC_TIMEOUT = 507046;

typedef enum {
  ACL_DT_UNDEFINED = -1,
  ACL_FLOAT = 0,
  ACL_FLOAT16 = 1,
  ACL_INT8 = 2,
  ACL_INT32 = 3,
  ACL_UINT8 = 4,
  ACL_INT16 = 6,
  ACL_UINT16 = 7,
  ACL_UINT32 = 8,
  ACL_INT64 = 9,
  ACL_UINT64 = 10,
  ACL_DOUBLE = 11,
  ACL_BOOL = 12,
  ACL_STRING = 13,
  ACL_COMPLEX64 = 16,
  ACL_COMPLEX128 = 17,
  ACL_BF16 = 27,
  ACL_INT4 = 29,
  ACL_UINT1 = 30,
  ACL_COMPLEX32 = 33,
  ACL_HIFLOAT8 = 34,
  ACL_FLOAT8_E5M2 = 35,
  ACL_FLOAT8_E4M3FN = 36,
  ACL_FLOAT8_E8M0 = 37,
  ACL_FLOAT4_E2M1 = 40,
  ACL_FLOAT4_E1M2 = 41,
} aclDataType;

typedef enum {
  ACL_FORMAT_UNDEFINED = -1,
  ACL_FORMAT_NCHW = 0,
  ACL_FORMAT_NHWC = 1,
  ACL_FORMAT_ND = 2,
  ACL_FORMAT_NC1HWC0 = 3,
  ACL_FORMAT_FRACTAL_Z = 4,
  ACL_FORMAT_HWCN = 16,
  ACL_FORMAT_NDHWC = 27,
  ACL_FORMAT_FRACTAL_NZ = 29,
  ACL_FORMAT_NCDHW = 30,
  ACL_FORMAT_NDC1HWC0 = 32,
  ACL_FRACTAL_Z_3D = 33,
  ACL_FORMAT_NC = 35,
  ACL_FORMAT_NCL = 47,
} aclFormat;

typedef enum {
  ACL_DEVICE_INFO_AI_CORE_NUM,
  ACL_DEVICE_INFO_VECTOR_CORE_NUM,
  ACL_DEVICE_INFO_L2_SIZE
} aclDeviceInfo;

// The text of this thread's last error, once; null when there is none. It lasts until the next
// call.
HOSTCORE_API const char* aclGetRecentErrMsg(void);

HOSTCORE_API float aclFloat16ToFloat(aclFloat16 value);
HOSTCORE_API aclFloat16 aclFloatToFloat16(float value);
// 0 for a type with no whole size.
HOSTCORE_API size_t aclDataTypeSize(aclDataType type);
HOSTCORE_API const char* aclrtGetSocName(void);
HOSTCORE_API aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo info, int64_t* value);

// A description only keeps what it is given. For a handle that is not live, a getter gives 0, null
// or the undefined value, and aclGetRecentErrMsg has the reason. A length of -1 is unknown, and
// makes the size and the element count 0.
HOSTCORE_API aclTensorDesc* aclCreateTensorDesc(aclDataType type, int numDims, const int64_t* dims,
                                                aclFormat format);
HOSTCORE_API void aclDestroyTensorDesc(const aclTensorDesc* desc);
HOSTCORE_API aclDataType aclGetTensorDescType(const aclTensorDesc* desc);
HOSTCORE_API aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc);
// Bytes.
HOSTCORE_API size_t aclGetTensorDescSize(const aclTensorDesc* desc);
HOSTCORE_API size_t aclGetTensorDescElementCount(const aclTensorDesc* desc);
HOSTCORE_API size_t aclGetTensorDescNumDims(const aclTensorDesc* desc);
// -1 past the last.
HOSTCORE_API int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index);
HOSTCORE_API aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index,
                                            int64_t* length);
HOSTCORE_API void aclSetTensorDescName(aclTensorDesc* desc, const char* name);
HOSTCORE_API const char* aclGetTensorDescName(aclTensorDesc* desc);

// A data buffer borrows its memory.
HOSTCORE_API aclDataBuffer* aclCreateDataBuffer(void* data, size_t size);
HOSTCORE_API aclError aclDestroyDataBuffer(const aclDataBuffer* buffer);
HOSTCORE_API aclError aclUpdateDataBuffer(aclDataBuffer* buffer, void* data, size_t size);
HOSTCORE_API void* aclGetDataBufferAddr(const aclDataBuffer* buffer);
HOSTCORE_API uint32_t aclGetDataBufferSize(const aclDataBuffer* buffer);
HOSTCORE_API size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer);

#ifdef __cplusplus
}
#endif
