// Kernels whose cores and globals depend on how they are built. The argument picks one.

#include "tikicpulib.h"

using namespace AscendC;

template <int32_t kCore>
__aicore__ inline char Letter() {
  return kCore == AIC ? 'c' : 'v';
}

// One name, with another size and other code on each side.
struct Side {
#ifdef __DAV_C220_CUBE__
  int64_t padding[4] = {};
  __aicore__ int Number() const { return 7; }
#else
  __aicore__ int Number() const { return 1; }
#endif
};

__aicore__ inline void Show() { printf("%c%d ", Letter<g_coreType>(), GetBlockIdx()); }

struct Pair {
  int first, second;
};

template <class T>
__global__ __aicore__ void split(T, Pair pair, float last) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  printf("%d:%d:%.1f ", Side().Number(), pair.second, last);
}

__global__ __mix__(1, 1) void one_to_one() { Show(); }
__global__ __cube__ void cube_only() { Show(); }
__global__ __vector__ void vector_only() { Show(); }

namespace inner {
extern "C" __global__ __aicore__ void keyed(GM_ADDR runs) {
  if ASCEND_IS_AIV
    ++runs[64 * GetBlockIdx()];
  Show();
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  if (TILING_KEY_IS(1)) KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIC_1_2);
}
}  // namespace inner

int set_by_host = 0;
int parenthesised(10);
int* pointer = &parenthesised;
thread_local int on_thread = 20;
__BLOCK_LOCAL__ int block_local;
template <class T>
struct Holder {
  static int n;
};
template <class T>
int Holder<T>::n = 30;

__global__ __mix__(1, 1) void globals() {
  static int calls = 0;
  const int step = g_coreType == AIC ? 1 : 2;
  for (int* variable : {&set_by_host, pointer, &on_thread, &block_local, &Holder<half>::n, &calls})
    *variable += step;
  SyncAll<false>();
  printf("%d,%d,%d,%d,%d,%d ", set_by_host, parenthesised, on_thread, block_local, Holder<half>::n,
         calls);
}

__global__ __vector__ void saturate(float large, float nan) {
  printf("%d %d %d", static_cast<int32_t>(large), static_cast<int32_t>(-large),
         static_cast<int32_t>(nan));
}

int main(int /*argc*/, char** argv) {
  const std::string kernel = argv[1];
  if (kernel == "split") {
    ICPU_RUN_KF(split, 1, 'x', Pair{3, 4}, 2.5F);
  } else if (kernel == "qualifiers") {
    ICPU_RUN_KF(one_to_one, 2);
    ICPU_RUN_KF(cube_only, 2);
    ICPU_RUN_KF(vector_only, 2);
  } else if (kernel == "keyed") {
    auto* runs = static_cast<uint8_t*>(GmAlloc(128));
    runs[0] = runs[64] = 0;
    ICPU_RUN_KF(inner::keyed, 1, runs);
    ICPU_SET_TILING_KEY(1);
    ICPU_RUN_KF(inner::keyed, 1, runs);
    printf("%d %d", runs[0], runs[64]);
    GmFree(runs);
  } else if (kernel == "globals") {
    set_by_host = 100;
    ICPU_RUN_KF(globals, 2);
    ICPU_RUN_KF(globals, 1);
    printf("%d", set_by_host);
  } else {
    ICPU_RUN_KF(saturate, 1, 3e9F, __builtin_nanf(""));
  }
}
