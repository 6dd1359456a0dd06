#pragma once

#include "aclnn/acl_meta.h"

// The one built-in operator of the vendor's that hostcore has. In libopapi.
#ifdef __cplusplus
extern "C" {
#endif

// out = self + alpha * other, with broadcasting. The three tensors have one type.
HOSTCORE_API aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                                  const aclScalar* alpha, aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor);
HOSTCORE_API aclnnStatus aclnnAdd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream);

#ifdef __cplusplus
}
#endif
