// `./threads N` runs 64 SIMT threads that swap values through UB, with sync N between the store and
// the load: 0 none, 1 a barrier, 2 a warp's call. With 3 they all store to one element of GM.
#include <cstdlib>

#include "kernel_operator.h"
#include "tikicpulib.h"

__simt_vf__ inline void Swap(__gm__ int32_t* out, __ubuf__ int32_t* shared, int sync) {
  const uint32_t self = threadIdx.x;
  if (sync == 3) {
    out[0] = self + 1;
    return;
  }
  shared[self] = self + 1;
  if (sync == 1) asc_syncthreads();
  if (sync == 2) asc_shfl(self, 0);
  out[self] = shared[self ^ (sync == 2 ? 1 : 32)];
}

extern "C" __global__ __aicore__ void threads(GM_ADDR out, int sync) {
  AscendC::LocalTensor<int32_t> shared(AscendC::TPosition::VECCALC, 0, 64);
  AscendC::Duplicate(shared, 0, 64);
  asc_vf_call<Swap>(dim3{64}, (__gm__ int32_t*)out, (__ubuf__ int32_t*)shared.GetPhyAddr(), sync);
}

int main(int, char** argv) {
  ICPU_RUN_KF(threads, 1, (uint8_t*)AscendC::GmAlloc(256), std::atoi(argv[1]));
}
