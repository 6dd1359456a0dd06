#pragma once

#include "acl/acl_base.h"
#include "acl/acl_binary.h"
#include "acl/acl_mdl.h"
#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

// The configuration file must exist if it is named; its settings concern only the NPU.
HOSTCORE_API aclError aclInit(const char* configPath);
HOSTCORE_API aclError aclFinalize(void);

#ifdef __cplusplus
}
#endif
