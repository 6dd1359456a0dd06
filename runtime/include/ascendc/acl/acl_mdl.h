#pragma once

#include "acl/acl_base.h"

// Captures what is put on one stream, to run it any number of times later on the same memory.
#ifdef __cplusplus
extern "C" {
#endif

typedef void* aclmdlRI;

// On the device the mode says which threads may not make blocking calls meanwhile. Here all may.
typedef enum aclmdlRICaptureMode {
  ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
  ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
  ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
} aclmdlRICaptureMode;

HOSTCORE_API aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
HOSTCORE_API aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* model);
HOSTCORE_API aclError aclmdlRIExecuteAsync(aclmdlRI model, aclrtStream stream);
HOSTCORE_API aclError aclmdlRIDestroy(aclmdlRI model);

#ifdef __cplusplus
}
#endif
