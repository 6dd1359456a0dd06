#pragma once

#include "hostcore/blocks.h"
#include "hostcore/tiling_data.h"
#include "kernel_operator.h"

// The tile loop and tail logic that Add and Ceil share, in plain Ascend C.
namespace hostcore::kernels {

// It starts with the NPU's eight fields.
struct ElementwiseTiling {
  TilingData data;
  uint64_t totalLength;
  uint32_t buffers;
  Tail tail;
  uint32_t scratchBytes;
};

// Moves one tile between GM and UB. A count that is not whole blocks comes only with Tail::Exact.
template <class T>
__aicore__ inline void LoadTile(const AscendC::LocalTensor<T>& dst,
                                const AscendC::GlobalTensor<T>& src, uint32_t count) {
  const uint32_t bytes = count * sizeof(T);
  if (bytes % kBlockBytes == 0) {
    AscendC::DataCopy(dst, src, count);
  } else {
    AscendC::DataCopyPad(dst, src, {1, bytes, 0, 0, 0}, {});
  }
}

template <class T>
__aicore__ inline void StoreTile(const AscendC::GlobalTensor<T>& dst,
                                 const AscendC::LocalTensor<T>& src, uint32_t count) {
  const uint32_t bytes = count * sizeof(T);
  if (bytes % kBlockBytes == 0) {
    AscendC::DataCopy(dst, src, count);
  } else {
    AscendC::DataCopyPad(dst, src, {1, bytes, 0, 0, 0});
  }
}

template <AscendC::HardEvent kEvent>
__aicore__ inline void OrderPipes() {
  const AscendC::TEventID id = GetTPipePtr()->FetchEventID(kEvent);
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// A tensor under one block has no block to step back to, so the scalar unit moves it.
template <class T>
__aicore__ inline void LoadByScalars(const AscendC::LocalTensor<T>& dst,
                                     const AscendC::GlobalTensor<T>& src, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) dst.SetValue(i, src.GetValue(i));
  OrderPipes<AscendC::HardEvent::S_V>();
}

// Runs Kernel's CopyIn(offset, count, load), Compute(count) and CopyOut(offset, count) over this
// core's share. Kernel also has outQueue and outGm, which the step-back tail works on.
template <class T, class Kernel>
class TileLoop {
 public:
  __aicore__ TileLoop(Kernel& kernel, const ElementwiseTiling& tiling)
      : kernel_(kernel), tiling_(tiling), share_(share_of(tiling.data, AscendC::GetBlockIdx())) {}

  __aicore__ void Run() {
    const uint64_t total = tiling_.totalLength;
    const uint64_t wholeBlocksEnd = total - total % kBlockElements;
    const uint64_t shareEnd = share_.offset + share_.length;
    if (tiling_.tail == Tail::Padded || wholeBlocksEnd == total) return RunTiles(shareEnd);
    if (tiling_.tail == Tail::Exact) return RunTiles(total);
    if (total < kBlockElements) return RunUnderOneBlock(static_cast<uint32_t>(total));
    // The stepped-back block overlaps the last whole one, so that one's owner takes it, even when
    // the tiling gave the last core nothing else.
    if (share_.offset < wholeBlocksEnd && wholeBlocksEnd <= shareEnd)
      return RunSteppingBack(wholeBlocksEnd);
    RunTiles(wholeBlocksEnd);
  }

 private:
  static constexpr uint32_t kBlockElements = kBlockBytes / sizeof(T);

  // The share's tiles, cut off at element `end`.
  __aicore__ void RunTiles(uint64_t end) {
    uint64_t offset = share_.offset;
    for (uint32_t tile = 0; tile < share_.tiles && offset < end; ++tile) {
      uint32_t count = tile + 1 == share_.tiles ? share_.last_tile : tiling_.data.tileDataNum;
      if (count > end - offset) count = static_cast<uint32_t>(end - offset);
      kernel_.template CopyIn<LoadTile<T>>(offset, count);
      kernel_.Compute(count);
      kernel_.CopyOut(offset, count);
      offset += count;
    }
  }

  // Moves the result of the last Compute to the stack.
  __aicore__ void TakeResult(T* values, uint32_t count) {
    AscendC::LocalTensor<T> result = kernel_.outQueue.template DeQue<T>();
    OrderPipes<AscendC::HardEvent::V_S>();
    for (uint32_t i = 0; i < count; ++i) values[i] = result.GetValue(i);
    OrderPipes<AscendC::HardEvent::S_V>();
    kernel_.outQueue.FreeTensor(result);
  }

  __aicore__ void RunUnderOneBlock(uint32_t count) {
    T values[kBlockElements];
    kernel_.template CopyIn<LoadByScalars<T>>(0, count);
    kernel_.Compute(count);
    TakeResult(values, count);
    for (uint32_t i = 0; i < count; ++i) kernel_.outGm.SetValue(i, values[i]);
  }

  // The stepped-back block is computed first and stored last: in an in-place call, either store
  // changes inputs of the other.
  __aicore__ void RunSteppingBack(uint64_t wholeBlocksEnd) {
    const uint64_t offset = tiling_.totalLength - kBlockElements;
    T values[kBlockElements];
    kernel_.template CopyIn<LoadTile<T>>(offset, kBlockElements);
    kernel_.Compute(kBlockElements);
    TakeResult(values, kBlockElements);

    RunTiles(wholeBlocksEnd);

    AscendC::LocalTensor<T> result = kernel_.outQueue.template AllocTensor<T>();
    // Also keeps this store behind the one that it overlaps.
    OrderPipes<AscendC::HardEvent::MTE3_S>();
    for (uint32_t i = 0; i < kBlockElements; ++i) result.SetValue(i, values[i]);
    OrderPipes<AscendC::HardEvent::S_MTE3>();
    kernel_.outQueue.EnQue(result);
    kernel_.CopyOut(offset, kBlockElements);
  }

  Kernel& kernel_;
  const ElementwiseTiling& tiling_;
  const Share share_;
};

}  // namespace hostcore::kernels
