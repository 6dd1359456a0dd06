#pragma once

// Function and address-space qualifiers, and the macros that name the build.

#ifndef HOSTCORE_NO_CPU_DEBUG
#ifndef ASCENDC_CPU_DEBUG
#define ASCENDC_CPU_DEBUG 1
#endif
#ifndef __CCE_KT_TEST__
#define __CCE_KT_TEST__ 1
#endif
#endif

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __NPU_ARCH__
#if __CCE_AICORE__ == 220
#define __NPU_ARCH__ 2201
#elif __CCE_AICORE__ == 200
#define __NPU_ARCH__ 2002
#elif __CCE_AICORE__ == 300
#define __NPU_ARCH__ 3002
#elif __CCE_AICORE__ == 100
#define __NPU_ARCH__ 1001
#else
#define __NPU_ARCH__ 3510
#endif
#endif

// The vendor's compiler builds a split chip's kernel once for each side. This is the vector
// side's build, unless a flag names the cube side.
#if __CCE_AICORE__ == 200 && !defined(__DAV_M200__)
#define __DAV_M200__ 1
#endif
#if (__CCE_AICORE__ == 220 || __CCE_AICORE__ == 310) && !defined(__DAV_C220_CUBE__) && \
    !defined(__DAV_CUBE__)
#ifndef __DAV_VEC__
#define __DAV_VEC__ 1
#endif
#if __CCE_AICORE__ == 220 && !defined(__DAV_C220_VEC__)
#define __DAV_C220_VEC__ 1
#endif
#endif

#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __inline_callee__
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#define __BLOCK_LOCAL__ thread_local

// Every address space is the host's.
#ifndef __gm__
#define __gm__
#endif
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
