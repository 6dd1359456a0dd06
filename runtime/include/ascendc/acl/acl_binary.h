#pragma once

#include "acl/acl_base.h"

// Launching a kernel by name from a file that ascendc_fatbin_library built.
#ifdef __cplusplus
extern "C" {
#endif

typedef void* aclrtBinHandle;
typedef void* aclrtFuncHandle;
typedef void* aclrtArgsHandle;
typedef void* aclrtParamHandle;
// Only null is accepted for either.
typedef struct aclrtBinaryLoadOptions aclrtBinaryLoadOptions;
typedef struct aclrtLaunchKernelCfg aclrtLaunchKernelCfg;

HOSTCORE_API aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options,
                                              aclrtBinHandle* binary);
// Ends the handles of its functions and their arguments. Queued launches still run.
HOSTCORE_API aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
HOSTCORE_API aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name,
                                             aclrtFuncHandle* function);

HOSTCORE_API aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments);
// Copies the next argument's bytes.
HOSTCORE_API aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes,
                                            aclrtParamHandle* parameter);
HOSTCORE_API aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments);

HOSTCORE_API aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blockDim,
                                                  aclrtStream stream, aclrtLaunchKernelCfg* config,
                                                  aclrtArgsHandle arguments, void* reserved);

#ifdef __cplusplus
}
#endif
