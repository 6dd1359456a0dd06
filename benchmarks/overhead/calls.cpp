// Repeats one kind of call, for count.py to count its machine instructions under callgrind:
//   bench_overhead KIND TIMES
#include <cstdlib>
#include <string_view>

#include "hostcore/launch.h"
#include "kernel_operator.h"

namespace {

using namespace AscendC;

constexpr uint32_t kCount = 64;

__global__ __aicore__ void repeat_calls(GM_ADDR data, std::string_view kind, int times) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  TBuf<TPosition::VECIN> x_buffer;
  TBuf<TPosition::VECOUT> z_buffer;
  pipe.InitBuffer(queue, 2, kCount * sizeof(float));
  pipe.InitBuffer(x_buffer, 2 * kCount * sizeof(float));
  pipe.InitBuffer(z_buffer, 2 * kCount * sizeof(float));
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(data));
  const LocalTensor<float> x = x_buffer.Get<float>();
  const LocalTensor<float> z = z_buffer.Get<float>();
  const auto repeat = [&](std::string_view name, auto calls) {
    if (kind != name) return;
    for (int i = 0; i < times; ++i) calls(static_cast<uint64_t>(i + 1) * kCount);
  };
  repeat("queue", [&](uint64_t) {
    queue.EnQue(queue.AllocTensor<float>());
    queue.FreeTensor(queue.DeQue<float>());
  });
  repeat("tile", [&](uint64_t offset) {
    DataCopy(x, gm, kCount);
    Add(z, x, x, kCount);
    DataCopy(gm[offset], z, kCount);
  });
  repeat("add", [&](uint64_t) { Add(z, x, x, kCount); });
  repeat("add-slice", [&](uint64_t) { Add(z[kCount], x, x, kCount); });
  repeat("add-repeat", [&](uint64_t) { Add(z, x, x, kCount, 1, {}); });
  repeat("get-value", [&](uint64_t) { x.GetValue(1); });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int times = std::atoi(argv[2]);
  const hostcore::GmPointer data(
      static_cast<uint8_t*>(hostcore::gm_allocate((times + 1) * sizeof(float) * kCount)));
  return hostcore::launch({}, repeat_calls, data.get(), std::string_view(argv[1]), times).ok() ? 0
                                                                                               : 1;
}
