#pragma once

// The parts of Ascend C that hostcore lacks. Using one is an error that names it.

#define HOSTCORE_NO_SIMT _Pragma("GCC error \"hostcore does not support SIMT\"")
#define HOSTCORE_NO_REGISTERS \
  _Pragma("GCC error \"hostcore does not support the Ascend 950 register API (MicroAPI)\"")

#define Simt HOSTCORE_NO_SIMT
#define __simt_vf__ HOSTCORE_NO_SIMT
#define __simt_callee__ HOSTCORE_NO_SIMT
#define asc_vf_call HOSTCORE_NO_SIMT

#define MicroAPI HOSTCORE_NO_REGISTERS
#define RegTensor HOSTCORE_NO_REGISTERS
#define __VEC_SCOPE__ HOSTCORE_NO_REGISTERS
#define __simd_vf__ HOSTCORE_NO_REGISTERS
#define __simd_callee__ HOSTCORE_NO_REGISTERS
