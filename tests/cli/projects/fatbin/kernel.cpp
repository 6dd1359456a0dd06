#include "kernel_operator.h"

struct Terms {
  int32_t values[3];
};

extern "C" __global__ __aicore__ void mix(GM_ADDR out, float factor, Terms terms) {
  AscendC::GlobalTensor<float> gm;
  gm.SetGlobalBuffer((__gm__ float*)out, 1);
  gm.SetValue(0, factor * static_cast<float>(terms.values[2] + OFFSET));
  AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::SINGLE_CACHE_LINE>(gm);
}
