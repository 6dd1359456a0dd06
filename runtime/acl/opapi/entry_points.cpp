#include "acl/aclnn/built_in_add.h"
#include "aclnnop/aclnn_add.h"

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                     const aclScalar* alpha, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return hostcore::project::prepare_add(self, other, alpha, out, workspaceSize, executor);
}

aclnnStatus aclnnAdd(void* /*workspace*/, uint64_t /*workspaceSize*/, aclOpExecutor* executor,
                     aclrtStream stream) {
  return hostcore::project::run_add(executor, stream);
}
