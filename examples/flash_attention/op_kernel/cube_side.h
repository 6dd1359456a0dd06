#pragma once

#include "flash_attention_tiling.h"
#include "kernel_operator.h"

// For each tile of keys: scores = q k^T, and then sums = weights v.
class CubeSide {
 public:
  __aicore__ CubeSide(const FlashAttentionTiling& shape, GM_ADDR q, GM_ADDR k, GM_ADDR v,
                      GM_ADDR exchange)
      : shape_(shape) {
    q_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(q));
    k_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(k));
    v_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(v));
    scores_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(exchange + kScoresOffset));
    weights_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(exchange + kWeightsOffset));
    sums_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(exchange + kSumsOffset));
    constexpr uint32_t kElements = kTile * kMostWidth;
    pipe_.InitBuffer(left_in_l1_, 1, kElements * sizeof(half));
    pipe_.InitBuffer(right_in_l1_, 1, kElements * sizeof(half));
    pipe_.InitBuffer(left_, 1, kElements * sizeof(half));
    pipe_.InitBuffer(right_, 1, kElements * sizeof(half));
    pipe_.InitBuffer(product_, 1, kElements * sizeof(float));
  }

  __aicore__ void Process(int64_t tile) {
    const auto width = static_cast<uint16_t>(shape_.width);
    const int64_t head = tile * kTile / shape_.queries;
    for (uint32_t key = 0; key < shape_.keys; key += kTile) {
      const int64_t offset = (head * shape_.keys + key) * width;
      LoadLeft(q_[tile * kTile * width], width);
      LoadRight(k_[offset], width, true);
      Multiply(scores_, kTile, width);
      AscendC::CrossCoreSetFlag<2, PIPE_FIX>(kScoresReady);

      AscendC::CrossCoreWaitFlag(kWeightsReady);
      LoadLeft(weights_, kTile);
      LoadRight(v_[offset], width, false);
      Multiply(sums_, width, kTile);
      AscendC::CrossCoreSetFlag<2, PIPE_FIX>(kSumsReady);
    }
  }

 private:
  using Halves = AscendC::LocalTensor<half>;
  static constexpr uint16_t kSide = 16;  // of a fractal
  static constexpr uint16_t kFractalsDown = kTile / kSide;

  // 64 rows of `columns`, as fractals that go down each column of fractals in turn.
  template <class Queue>
  __aicore__ static Halves ToL1(Queue& queue, const AscendC::GlobalTensor<half>& rows,
                                uint16_t columns) {
    const Halves fractals = queue.template AllocTensor<half>();
    AscendC::DataCopy(fractals, rows,
                      AscendC::Nd2NzParams{1, kTile, columns, 0, columns, kTile, 1, 0});
    queue.EnQue(fractals);
    return queue.template DeQue<half>();
  }

  // Puts the same fractals row by row.
  __aicore__ static void LoadByRows(const Halves& to, const Halves& from, uint16_t columns,
                                    bool transposes) {
    const auto across = static_cast<uint8_t>(columns / kSide);
    for (uint32_t row = 0; row < kFractalsDown; ++row) {
      AscendC::LoadData(to[row * kSide * columns], from[row * kSide * kSide],
                        AscendC::LoadData2DParams{0, across, kFractalsDown, 0, 0, transposes, 0});
    }
  }

  __aicore__ void LoadLeft(const AscendC::GlobalTensor<half>& rows, uint16_t columns) {
    Halves from = ToL1(left_in_l1_, rows, columns);
    const Halves to = left_.AllocTensor<half>();
    LoadByRows(to, from, columns, false);
    left_.EnQue(to);
    left_in_l1_.FreeTensor(from);
  }

  // L0B holds its matrix column by column, so rows that stand for columns go in as they are.
  __aicore__ void LoadRight(const AscendC::GlobalTensor<half>& rows, uint16_t columns,
                            bool is_transposed) {
    Halves from = ToL1(right_in_l1_, rows, columns);
    const Halves to = right_.AllocTensor<half>();
    if (is_transposed) {
      const auto fractals = static_cast<uint8_t>(kFractalsDown * columns / kSide);
      AscendC::LoadData(to, from, AscendC::LoadData2DParams{0, fractals, 1, 0, 0, false, 0});
    } else {
      LoadByRows(to, from, columns, true);
    }
    right_.EnQue(to);
    right_in_l1_.FreeTensor(from);
  }

  __aicore__ void Multiply(const AscendC::GlobalTensor<float>& out, uint16_t n, uint16_t k) {
    Halves left = left_.DeQue<half>();
    Halves right = right_.DeQue<half>();
    AscendC::LocalTensor<float> product = product_.AllocTensor<float>();
    AscendC::Mmad(product, left, right, AscendC::MmadParams{kTile, n, k, 0, false, true});
    product_.EnQue(product);
    left_.FreeTensor(left);
    right_.FreeTensor(right);
    product = product_.DeQue<float>();
    AscendC::Fixpipe(out, product, AscendC::FixpipeParamsV220(n, kTile, kTile, n, false));
    product_.FreeTensor(product);
  }

  const FlashAttentionTiling shape_;
  AscendC::GlobalTensor<half> q_, k_, v_, weights_;
  AscendC::GlobalTensor<float> scores_, sums_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::A1, 1> left_in_l1_;
  AscendC::TQue<AscendC::TPosition::B1, 1> right_in_l1_;
  AscendC::TQue<AscendC::TPosition::A2, 1> left_;
  AscendC::TQue<AscendC::TPosition::B2, 1> right_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> product_;
};
