#pragma once

#include "flash_attention_tiling.h"
#include "kernel_operator.h"

// Half of a tile's queries. For each it keeps the highest score so far, and the total weight and
// the weighted values relative to that score. When a higher score comes, the last two shrink to
// match.
class VectorSide {
 public:
  __aicore__ VectorSide(const FlashAttentionTiling& shape, GM_ADDR out, GM_ADDR exchange)
      : shape_(shape), first_row_(AscendC::GetSubBlockIdx() * kRows) {
    out_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(out));
    scores_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(exchange + kScoresOffset));
    weights_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(exchange + kWeightsOffset));
    sums_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(exchange + kSumsOffset));
    pipe_.InitBuffer(in_, 1, kRows * kMostWidth * sizeof(float));
    pipe_.InitBuffer(outgoing_, 1, kRows * kMostWidth * sizeof(half));
    pipe_.InitBuffer(state_, kRows * (kMostWidth + kBlockFloats + 4) * sizeof(float));
    values_ = state_.Get<float>();
    spread_ = values_[kRows * kMostWidth];
    highest_ = spread_[kRows * kBlockFloats];
    total_ = highest_[kRows];
    shrink_ = total_[kRows];
    latest_ = shrink_[kRows];
  }

  __aicore__ void Process(int64_t tile) {
    const uint32_t width = shape_.width;
    AscendC::Duplicate(values_, 0.0F, kRows * width);
    AscendC::Duplicate(total_, 0.0F, kRows);
    AscendC::Duplicate(highest_, -3e38F, kRows);
    for (uint32_t key = 0; key < shape_.keys; key += kTile) {
      AscendC::CrossCoreWaitFlag(kScoresReady);
      Weigh();
      AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(kWeightsReady);

      AscendC::CrossCoreWaitFlag(kSumsReady);
      Floats sums = Read(sums_[first_row_ * width], width);
      WithEachRow<Operation::Multiply>(values_, shrink_, width);
      AscendC::Add(values_, values_, sums, kRows * width);
      in_.FreeTensor(sums);
    }
    WithEachRow<Operation::Divide>(values_, total_, width);
    Write(out_[(tile * kTile + first_row_) * width], values_, width);
  }

 private:
  using Floats = AscendC::LocalTensor<float>;
  enum class Operation { Subtract, Multiply, Divide };
  static constexpr uint32_t kRows = kTile / 2;
  static constexpr uint32_t kBlockFloats = 8;
  static constexpr uint32_t kRepeatFloats = 64;

  // A row of scores is one repeat.
  __aicore__ void Weigh() {
    Floats scores = Read(scores_[first_row_ * kTile], kTile);
    AscendC::Muls(scores, scores, shape_.scale, kRows * kTile);
    AscendC::WholeReduceMax(latest_, scores, kTile, kRows, 1, 1, kTile / kBlockFloats,
                            AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    AscendC::Max(latest_, latest_, highest_, kRows);
    AscendC::Sub(shrink_, highest_, latest_, kRows);
    AscendC::Exp(shrink_, shrink_, kRows);
    AscendC::Adds(highest_, latest_, 0.0F, kRows);

    WithEachRow<Operation::Subtract>(scores, highest_, kTile);
    AscendC::Exp(scores, scores, kRows * kTile);
    AscendC::WholeReduceSum(latest_, scores, kTile, kRows, 1, 1, kTile / kBlockFloats);
    AscendC::Mul(total_, total_, shrink_, kRows);
    AscendC::Add(total_, total_, latest_, kRows);
    Write(weights_[first_row_ * kTile], scores, kTile);
    in_.FreeTensor(scores);
  }

  // Each row's operand fills a block, which a block stride of 0 then reads over and over.
  template <Operation kOperation>
  __aicore__ void WithEachRow(const Floats& rows, const Floats& operands, uint32_t width) {
    AscendC::Brcb(spread_, operands, kRows / kBlockFloats, {1, 8});
    const auto stride = static_cast<uint8_t>(width / kBlockFloats);
    const AscendC::BinaryRepeatParams strides{1, 1, 0, stride, stride, 1};
    for (uint32_t column = 0; column < width; column += kRepeatFloats) {
      const Floats part = rows[column];
      const uint64_t lanes = width - column < kRepeatFloats ? width - column : kRepeatFloats;
      if constexpr (kOperation == Operation::Subtract) {
        AscendC::Sub(part, part, spread_, lanes, kRows, strides);
      } else if constexpr (kOperation == Operation::Multiply) {
        AscendC::Mul(part, part, spread_, lanes, kRows, strides);
      } else {
        AscendC::Div(part, part, spread_, lanes, kRows, strides);
      }
    }
  }

  __aicore__ Floats Read(const AscendC::GlobalTensor<float>& from, uint32_t width) {
    const Floats rows = in_.AllocTensor<float>();
    AscendC::DataCopy(rows, from, kRows * width);
    in_.EnQue(rows);
    return in_.DeQue<float>();
  }

  __aicore__ void Write(const AscendC::GlobalTensor<half>& to, const Floats& rows, uint32_t width) {
    AscendC::LocalTensor<half> halves = outgoing_.AllocTensor<half>();
    AscendC::Cast(halves, rows, AscendC::RoundMode::CAST_RINT, kRows * width);
    outgoing_.EnQue(halves);
    halves = outgoing_.DeQue<half>();
    AscendC::DataCopy(to, halves, kRows * width);
    outgoing_.FreeTensor(halves);
  }

  const FlashAttentionTiling shape_;
  const int64_t first_row_;
  AscendC::GlobalTensor<half> out_, weights_;
  AscendC::GlobalTensor<float> scores_, sums_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> in_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> outgoing_;
  AscendC::TBuf<> state_;
  Floats values_, spread_, highest_, total_, shrink_, latest_;
};
