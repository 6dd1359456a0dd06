#pragma once

#include "hostcore/detail/hccl_types.h"

// Host code names HCCL's types bare.
using namespace ascendc_hccl;
