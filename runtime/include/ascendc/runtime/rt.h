#pragma once

// The few calls below ACL that projects make themselves. In libhostcore_acl.

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t rtError_t;
typedef void* rtStream_t;
#define RT_ERROR_NONE 0

HOSTCORE_API rtError_t rtGetSocVersion(char* version, uint32_t capacity);
// For a kernel's SetSyncBaseAddr. Cores need no such memory here, but it is real.
HOSTCORE_API rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);

#ifdef __cplusplus
}
#endif
