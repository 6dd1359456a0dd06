#pragma once

#include "../common/rows.h"
#include "../common/slices.h"

// The sum of a float array. Each core leaves the sum of its slice in a workspace; once all have,
// core 0 adds those up. Unlike atomic adds, this gives the same bits every time.
namespace examples {

// Each core's slot in the workspace is one block, with the sum first.
inline constexpr uint32_t kSlotFloats = 8;

inline SliceTiling TileSum(uint64_t length, const hostcore::Chip& chip = hostcore::default_chip()) {
  return TileSlices(length, 4096, chip);
}

class KernelSum {
 public:
  __aicore__ KernelSum(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR sum, GM_ADDR workspace,
                       const SliceTiling& tiling) {
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    sumGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sum));
    slotsGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));
    pipe.InitBuffer(xQueue, 2, tiling.tileLength * sizeof(float));
    pipe.InitBuffer(workBuffer, tiling.tileLength / 64 * sizeof(float));
    pipe.InitBuffer(resultBuffer, 32);
  }

  __aicore__ void Process(uint64_t offset, uint32_t count) { total += SumOf(xGm[offset], count); }

  __aicore__ void Finish() {
    Publish(slotsGm[AscendC::GetBlockIdx() * kSlotFloats], total, kSlotFloats);
    AscendC::SyncAll();
    if (AscendC::GetBlockIdx() != 0) return;
    Publish(sumGm, SumOf(slotsGm, AscendC::GetBlockNum() * kSlotFloats), 1);
  }

 private:
  __aicore__ float SumOf(const AscendC::GlobalTensor<float>& values, uint32_t count) {
    AscendC::LocalTensor<float> x = xQueue.AllocTensor<float>();
    Load(x, values, count);
    xQueue.EnQue(x);
    x = xQueue.DeQue<float>();
    AscendC::ReduceSum(resultBuffer.Get<float>(), x, workBuffer.Get<float>(), count);
    xQueue.FreeTensor(x);
    return ReadResult(resultBuffer.Get<float>());
  }

  // Stores the value, and zeros after it.
  __aicore__ void Publish(const AscendC::GlobalTensor<float>& to, float value, uint32_t count) {
    const AscendC::LocalTensor<float> slot = resultBuffer.Get<float>();
    for (uint32_t i = 0; i < count; ++i) slot.SetValue(i, i == 0 ? value : 0);
    Sync<AscendC::HardEvent::S_MTE3>();
    Store(to, slot, count);
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  float total = 0;
  AscendC::GlobalTensor<float> xGm, sumGm, slotsGm;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> xQueue;
  AscendC::TBuf<AscendC::TPosition::VECCALC> workBuffer, resultBuffer;
};

inline __global__ __aicore__ void sum_kernel(GM_ADDR x, GM_ADDR sum, GM_ADDR workspace,
                                             SliceTiling tiling) {
  AscendC::TPipe pipe;
  KernelSum kernel(pipe, x, sum, workspace, tiling);
  ProcessSlice(kernel, tiling);
  kernel.Finish();
}

}  // namespace examples
