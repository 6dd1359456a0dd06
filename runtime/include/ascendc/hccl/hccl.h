#pragma once

// HCCL's types, for host code. hostcore has one device, and none of HCCL's host calls.

#include "hccl/hccl_types.h"
