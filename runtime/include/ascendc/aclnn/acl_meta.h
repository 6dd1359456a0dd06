#pragma once

// The values that aclnn entry points take. In libhostcore_acl. A handle that is not live is an
// error code, never a crash, and aclGetRecentErrMsg has the reason.

#include <stdbool.h>
#include <stdlib.h>

#include "acl/acl.h"

#ifndef ACLNN_API
#define ACLNN_API HOSTCORE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t aclnnStatus;
typedef struct aclOpExecutor aclOpExecutor;
typedef struct aclTensor aclTensor;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalarList aclScalarList;

static const aclnnStatus OK = 0;
#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_RUNTIME_ERROR 361001
#define ACLNN_ERR_INNER 561000
#define ACLNN_ERR_INNER_TILING_ERROR 561002
#define ACLNN_ERR_INNER_FIND_KERNEL_ERROR 561003

// There is nothing to set up; aclInit is what a program needs.
HOSTCORE_API aclnnStatus aclnnInit(const char* configPath);
HOSTCORE_API aclnnStatus aclnnFinalize(void);

// Strides and the offset count elements; null strides mean dense. The data is borrowed. Each of
// these gives null for bad arguments.
HOSTCORE_API aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum,
                                        aclDataType dataType, const int64_t* stride, int64_t offset,
                                        aclFormat format, const int64_t* storageDims,
                                        uint64_t storageDimsNum, void* tensorData);
HOSTCORE_API aclScalar* aclCreateScalar(void* value, aclDataType dataType);
HOSTCORE_API aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
HOSTCORE_API aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size);
HOSTCORE_API aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size);
// Destroying a list destroys its items.
HOSTCORE_API aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size);
HOSTCORE_API aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size);

HOSTCORE_API aclnnStatus aclDestroyTensor(const aclTensor* tensor);
HOSTCORE_API aclnnStatus aclDestroyScalar(const aclScalar* scalar);
HOSTCORE_API aclnnStatus aclDestroyIntArray(const aclIntArray* array);
HOSTCORE_API aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
HOSTCORE_API aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);
HOSTCORE_API aclnnStatus aclDestroyTensorList(const aclTensorList* list);
HOSTCORE_API aclnnStatus aclDestroyScalarList(const aclScalarList* list);

// The caller frees these two with delete[].
HOSTCORE_API aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* count);
HOSTCORE_API aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides,
                                           uint64_t* count);
HOSTCORE_API aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);
HOSTCORE_API aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
HOSTCORE_API aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address);

// An executor is freed by its run, unless it is made repeatable; then it has to be destroyed.
HOSTCORE_API aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
HOSTCORE_API aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

#ifdef __cplusplus
}
#endif
