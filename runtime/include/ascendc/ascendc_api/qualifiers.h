#pragma once

// Function and address-space qualifiers, and the macros that name the build. `hostcore cc` defines
// HOSTCORE_CC and the other HOSTCORE_ macros that are tested here; with a plain compiler, this is a
// CPU-debug build for A2's vector cores.

#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 10
#error "hostcore's kernels need GCC 10 or clang 14, or newer"
#endif

#ifndef HOSTCORE_NO_CPU_DEBUG
#ifndef ASCENDC_CPU_DEBUG
#define ASCENDC_CPU_DEBUG 1
#endif
#ifndef __CCE_KT_TEST__
#define __CCE_KT_TEST__ 1
#endif
#endif

#ifndef HOSTCORE_AICORE
#define HOSTCORE_AICORE 220
#endif

#ifdef HOSTCORE_HOST_PASS

// The host's pass has no architecture macros. As constants they are 0 in an #if, and the device
// code that this pass only parses still compiles.
#ifndef __CCE_AICORE__
constexpr int __CCE_AICORE__ = HOSTCORE_AICORE;
#endif
#ifndef __NPU_ARCH__
constexpr int __NPU_ARCH__ = HOSTCORE_NPU_ARCH;
#endif

#else

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ HOSTCORE_AICORE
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

#if __CCE_AICORE__ == 200 && !defined(__DAV_M200__)
#define __DAV_M200__ 1
#elif __CCE_AICORE__ == 300 && !defined(__DAV_M300__)
#define __DAV_M300__ 1
#elif __CCE_AICORE__ == 100 && !defined(__DAV_C100__)
#define __DAV_C100__ 1
#elif __CCE_AICORE__ == 310 && !defined(__DAV_C310__)
#define __DAV_C310__ 1
#endif

// A flag that names a side is obeyed in every pass.
#if (__CCE_AICORE__ != 220 && __CCE_AICORE__ != 310) || defined(__DAV_C220_CUBE__) || \
    defined(__DAV_CUBE__) || defined(__DAV_C220_VEC__) || defined(__DAV_VEC__)
#elif defined(HOSTCORE_CUBE_PASS)
#define __DAV_CUBE__ 1
#if __CCE_AICORE__ == 220
#define __DAV_C220_CUBE__ 1
#else
#define __DAV_C310_CUBE__ 1
#endif
#else
#define __DAV_VEC__ 1
#if __CCE_AICORE__ == 220
#define __DAV_C220_VEC__ 1
#else
#define __DAV_C310_VEC__ 1
#endif
#endif

#endif  // HOSTCORE_HOST_PASS

// The toolchain finds entries, kernel types and a device build's functions by these marks.
#ifdef HOSTCORE_CC
#define __global__ __hostcore_entry__
#define __mix__(cubes, vectors) __hostcore_mix__(cubes, vectors)
#else
#ifndef __global__
#define __global__
#endif
#define __mix__(cubes, vectors)
#endif
#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)

#if defined(HOSTCORE_CC) && defined(HOSTCORE_NO_CPU_DEBUG)
#define HOSTCORE_DEVICE_BUILD 1
#define HOSTCORE_DEVICE_MARK __hostcore_device__
#define __host__ __hostcore_host__
#ifndef __aicore__
#define __aicore__ __hostcore_device__
#endif
#else
#define HOSTCORE_DEVICE_MARK
#define __host__
#ifndef __aicore__
#define __aicore__
#endif
#endif
#define __host_aicore__ __host__ HOSTCORE_DEVICE_MARK
#define __inline_callee__
// These tell the device's automatic sync which pipes a function that is not inline begins and ends
// on.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#ifndef __forceinline__
#define __forceinline__ inline
#endif

// In an image every global is the core's own.
#ifdef HOSTCORE_CORE_TYPE
#define __BLOCK_LOCAL__
#else
#define __BLOCK_LOCAL__ thread_local
#endif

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
