// Habits of real kernels that a strict reading of Ascend C would reject.

#include "kernel_operator.h"

#include <cassert>

#ifdef __CCE_KT_TEST__
#define __aicore__
#else
#define __aicore__ [aicore]
#endif

#if __CCE_AICORE__ != 220 || __NPU_ARCH__ != 2201 || !defined(ASCENDC_CPU_DEBUG)
#error "the default build is a CPU-debug one for A2"
#endif

struct Tiling {
  uint32_t length;
};

#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, pointer) Tiling name = *(Tiling*)(pointer)
#endif

namespace tik2 {
constexpr int32_t BUFFER_NUM = 2;
}
using namespace tik2;

constexpr int32_t BLOCK_SIZE = 32;

// Named like ours, and meaning something else.
[aicore] inline uint32_t Ceil(uint32_t a, uint32_t b) { return (a + b - 1) / b * b; }
template <class A, class B>
__aicore__ inline A AlignUp(A a, B b) {
  return a + b;
}
template <class A, class B>
__aicore__ inline A Min(A a, B b) {
  return min(a, b);
}

template <class A, class B>
__aicore__ inline A max(A a, B b) {
  return a < b ? b : a;
}

#define DEFINE_ENTRY(name, T)                                                    \
  extern "C" __global__ __aicore__ void name(GM_ADDR z, GM_ADDR tiling, T add) { \
    run<T>(z, tiling, add);                                                      \
  }

template <class T>
__aicore__ inline void run(GM_ADDR z, GM_ADDR tiling, T add) {
  if ASCEND_IS_AIC {
    return;
  }
  GET_TILING_DATA(data, tiling);
  const int64_t core = block_idx;
  const int64_t block_idx = GetBlockIdx();
  ASSERT(GetBlockNum() != 0 && "block dim can not be zero!");
  assert(core == block_idx, "core %d", core);
  if constexpr (g_coreType == AIV) printf("core ");
  printf("%d of %u: %d %d %d %f\n", block_idx, GetBlockNum(), Ceil(int64_t{33}, BLOCK_SIZE),
         AlignUp(1, BUFFER_NUM), Min(data.length, 99), sqrt(max(4.0f, 1)));
  if (unlikely(TILING_KEY_IS(9))) std::cout << "key 9\n";

  TPipe pipe;
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, 30);
  LocalTensor<T> local = buffer.AllocTensor<T>();
  Duplicate<T>(local, add, data.length);
  GlobalTensor<T> gm;
  gm.SetGlobalBuffer((__gm__ T*)z);
  pipe_barrier(PIPE_ALL);
  DataCopyPad(gm[core * 8], local, {1, static_cast<uint16_t>(data.length * sizeof(T)), 0, 0});
  buffer.FreeTensor(local);
}

DEFINE_ENTRY(ceil, DTYPE_X)

extern "C" __global__ __aicore__ void overrun(GM_ADDR z) {
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer((__gm__ float*)z);
  gm.SetValue(500, 1);  // the overrun
}
