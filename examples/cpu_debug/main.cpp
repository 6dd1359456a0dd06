// hostcore cc add_custom.cpp main.cpp -o add && ./add

#include <cstdio>

#include "tikicpulib.h"

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z);

int main() {
  constexpr uint32_t kBlockDim = 8;
  constexpr int kLength = 8 * 2048;
  auto* x = static_cast<half*>(AscendC::GmAlloc(kLength * sizeof(half)));
  auto* y = static_cast<half*>(AscendC::GmAlloc(kLength * sizeof(half)));
  auto* z = static_cast<half*>(AscendC::GmAlloc(kLength * sizeof(half)));
  for (int i = 0; i < kLength; ++i) {
    x[i] = i % 1000;
    y[i] = i % 7;
  }

  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(add_custom, kBlockDim, (uint8_t*)x, (uint8_t*)y, (uint8_t*)z);

  int wrong = 0;
  for (int i = 0; i < kLength; ++i) wrong += static_cast<int>(z[i]) != i % 1000 + i % 7;
  printf("%d of %d sums are wrong\n", wrong, kLength);
  AscendC::GmFree(x);
  AscendC::GmFree(y);
  AscendC::GmFree(z);
  return wrong == 0 ? 0 : 1;
}
