#include <cmath>

#include "tikicpulib.h"

extern "C" void ceil(uint8_t* z, uint8_t* tiling, float add);
extern "C" __global__ __aicore__ void overrun(GM_ADDR z);

int main(int argc, char** /*argv*/) {
  auto* z = (uint8_t*)AscendC::GmAlloc(64);
  auto* tiling = (uint8_t*)AscendC::GmAlloc(4);
  *tiling = 3;
  ICPU_SET_TILING_KEY(1)
  ICPU_RUN_KF(ceil, 2, z, tiling, 2.5f);
  volatile double sum = ((float*)z)[0] + ((float*)z)[10] + ((float*)z)[11] + 0.25;
  printf("host %.0f\n", ceil(sum));
  if (argc == 2) ICPU_RUN_KF(overrun, 1, (void*)z);
  if (argc == 3) AscendC::GmFree(z);
  AscendC::GmFree(z);
  AscendC::GmFree(tiling);
}
