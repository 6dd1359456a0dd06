#pragma once

// What only a kernel for the Ascend 950 has: vector functions on registers, SIMT, small types and
// paths.

#include "ascendc_api/control.h"

#if __CCE_AICORE__ == 310 || HOSTCORE_AICORE == 310

#include "ascendc_api/ascend_950/copies.h"
#include "ascendc_api/ascend_950/cube_loads.h"
#include "ascendc_api/ascend_950/lacking.h"
#include "ascendc_api/ascend_950/mx.h"
#include "ascendc_api/ascend_950/scalars.h"
#include "ascendc_api/ascend_950/sync.h"
#include "ascendc_api/ascend_950/tensor_calls.h"
#include "ascendc_api/simt.h"

#else

#define HOSTCORE_ONLY_950 \
  _Pragma("GCC error \"vector functions and SIMT are for the Ascend 950; pass --chip Ascend950\"")
#define __VEC_SCOPE__ HOSTCORE_ONLY_950
#define __simd_vf__ HOSTCORE_ONLY_950
#define __simt_vf__ HOSTCORE_ONLY_950

#endif
