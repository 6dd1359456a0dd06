#pragma once

#include "hostcore_npu/aclnn_call.h"
