#pragma once

#include <cstddef>

#include "aclnn/acl_meta.h"

// What the generated aclnn entry points call. In libhostcore_acl.
namespace hostcore {
namespace project {

// An operator that `hostcore build` built. Its folder holds host.so and a library for each kernel
// variant, and is relative to the shared object that holds this struct.
// With no folder, that shared object is part of an installed package
// (operator/installed_package.h).
struct BuiltOperator {
  const char* type;
  const char* folder;
  const char* chip;
};

// `arguments` has the address of each of the entry point's parameters: inputs, attributes, and the
// outputs that overwrite no input.
HOSTCORE_API aclnnStatus prepare_executor(const BuiltOperator& op, const void* const* arguments,
                                          uint64_t* workspace_bytes, aclOpExecutor** executor);
HOSTCORE_API aclnnStatus run_executor(const BuiltOperator& op, void* workspace,
                                      uint64_t workspace_bytes, aclOpExecutor* executor,
                                      aclrtStream stream);

}  // namespace project
}  // namespace hostcore
