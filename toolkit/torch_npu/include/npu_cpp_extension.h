#pragma once

#include "hostcore_npu/aclnn_call.h"
#include "hostcore_npu/all.h"

// Runs an aclnn operator on the current stream. The arguments are those of its GetWorkspaceSize
// function, without the last two, as PyTorch's types.
#define EXEC_NPU_CMD_EXT(name, ...)                              \
  do {                                                           \
    static const ::hostcore_npu::AclnnOperator aclnn_op_(#name); \
    aclnn_op_(__VA_ARGS__);                                      \
  } while (false)
