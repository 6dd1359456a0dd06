#include <algorithm>
#include <cstdio>

#include "kernel_operator.h"
#include "tikicpulib.h"

// Each kernel copies x in, zeroes x[1] in its own way, and copies the tile out to y.
using namespace AscendC;

namespace AscendC {
class Header {
 public:
  float first, second;
};
}  // namespace AscendC

struct Holder {
  __gm__ float* pointer;
};

__aicore__ inline __gm__ float* Next(__gm__ float* pointer) { return pointer + 1; }
__aicore__ inline void Clear(__gm__ float& element) { element = 0; }

template <int kWay>
__aicore__ inline void Overwrite(GM_ADDR x, const GlobalTensor<float>& tensor) {
  auto* floats = reinterpret_cast<__gm__ float*>(x);
  float local = 0;
  if constexpr (kWay == 0) tensor.SetValue(1, 0);
  if constexpr (kWay == 1) floats[1] = 0;
  if constexpr (kWay == 2) Clear(*Next(floats));
  if constexpr (kWay == 3) Holder{floats}.pointer[1] = 0;
  if constexpr (kWay == 4) tensor(1) = 0;
  if constexpr (kWay == 5) tensor.GetPhyAddr()[1] = 0;
  if constexpr (kWay == 6) *reinterpret_cast<__gm__ float*>(reinterpret_cast<uint64_t>(x) + 4) = 0;
  if constexpr (kWay == 7) *(GetBlockIdx() == 0 ? floats + 1 : &local) = 0;
  if constexpr (kWay == 8) [&] { floats[1] = 0; }();
  if constexpr (kWay == 9) __builtin_memcpy(floats + 1, &local, sizeof(local));
  if constexpr (kWay == 10) __atomic_store_n(reinterpret_cast<__gm__ int32_t*>(x) + 1, 0, 0);
  if constexpr (kWay == 12) reinterpret_cast<__gm__ Header*>(x)->second = 0;
  if constexpr (kWay == 11) {
    float* walker = &local;
    for (int i = 0; i < 2; ++i, walker = floats + i) *walker = 0;
  }
}

template <int kWay>
__global__ __aicore__ void overwrite(GM_ADDR x, GM_ADDR y) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 4096);
  GlobalTensor<float> from, to;
  from.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  to.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  DataCopy(buffer.Get<float>(), from, 1024);
  Overwrite<kWay>(x, from);
  DataCopy(to, buffer.Get<float>(), 1024);
}

template <int kWay>
void try_ways() {
  auto* x = static_cast<float*>(GmAlloc(4096));
  auto* y = static_cast<float*>(GmAlloc(4096));
  std::fill_n(x, 1024, 7.0F);
  ICPU_RUN_KF(overwrite<kWay>, 1, reinterpret_cast<uint8_t*>(x), reinterpret_cast<uint8_t*>(y));
  std::printf("%g%g ", x[1], y[1]);
  if constexpr (kWay != 0) try_ways<kWay - 1>();
}

int main() { try_ways<12>(); }
