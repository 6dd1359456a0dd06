#pragma once

#include "aclnn/acl_meta.h"

// The two steps of aclnnAdd, which libhostcore_opapi exports under the vendor's names.
namespace hostcore::project {

HOSTCORE_API aclnnStatus prepare_add(const aclTensor* self, const aclTensor* other,
                                     const aclScalar* alpha, const aclTensor* out,
                                     uint64_t* workspace_bytes, aclOpExecutor** executor);
HOSTCORE_API aclnnStatus run_add(aclOpExecutor* executor, aclrtStream stream);

}  // namespace hostcore::project
