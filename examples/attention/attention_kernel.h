#pragma once

// Causal attention for one head: O = softmax(Q K^T / sqrt(D)) V. Each vector core takes a block of
// queries and goes through the keys a block at a time, so no whole row of scores is ever stored.

#include "common/gm_tensor.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

namespace examples {

using namespace AscendC;

constexpr uint32_t kBlock = 32;  // queries on a core, and keys in a step
constexpr uint32_t kDepth = 64;  // one repeat of floats

struct AttentionTiling {
  TCubeTiling scores;  // kBlock x kDepth times kDepth x kBlock
  TCubeTiling values;  // kBlock x kBlock times kBlock x kDepth
  uint32_t scratch_bytes;
};

class Attention {
 public:
  __aicore__ void Init(TPipe& pipe, uint32_t scratch_bytes) {
    scores_ = Take<float>(pipe, kBlock * kBlock);
    partial_ = Take<float>(pipe, kBlock * kDepth);
    total_ = Take<float>(pipe, kBlock * kDepth);
    // A block of 8 floats for each row.
    for (LocalTensor<float>* each : {&sum_, &max_, &correction_})
      *each = Take<float>(pipe, kBlock * 8);
    future_ = Take<uint8_t>(pipe, kBlock * kBlock);
    scratch_ = Take<uint8_t>(pipe, scratch_bytes);
    pipe.InitBuffer(out_, 1, kBlock * kDepth * sizeof(half));
    softmax_ = SoftMaxFlashV2TilingFunc(kShape, sizeof(float), sizeof(float), scratch_bytes, true);
    for (uint32_t i = 0; i < kBlock * kBlock; ++i) future_.SetValue(i, i % kBlock > i / kBlock);
  }

  __aicore__ void Run(const GlobalTensor<half>& q, const GlobalTensor<half>& k,
                      const GlobalTensor<half>& v, const GlobalTensor<half>& o, uint32_t block) {
    for (uint32_t step = 0; step <= block; ++step) {
      Weigh(q[block * kBlock * kDepth], k[step * kBlock * kDepth], step == 0, step == block);
      Accumulate(v[step * kBlock * kDepth], step == 0);
    }
    // SoftmaxFlashV2 leaves the division to the end.
    Div(total_, total_, sum_, kDepth, kBlock, kEachRowByItsBlock);
    const LocalTensor<half> result = Narrow(total_, kBlock * kDepth);
    DataCopy(o[block * kBlock * kDepth], result, kBlock * kDepth);
    out_.FreeTensor(result);
  }

  using InGm = MatmulType<TPosition::GM, CubeFormat::ND, half, true>;
  using FromUb = MatmulType<TPosition::VECOUT, CubeFormat::ND, half>;
  using ToUb = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
  Matmul<InGm, InGm, ToUb> by_keys;
  Matmul<FromUb, InGm, ToUb> by_values;

 private:
  static constexpr SoftMaxShapeInfo kShape{kBlock, kBlock, kBlock, kBlock};
  static constexpr BinaryRepeatParams kEachRowByItsBlock{1, 1, 0, 8, 8, 1};

  template <class T>
  static __aicore__ LocalTensor<T> Take(TPipe& pipe, uint32_t count) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
  }

  __aicore__ LocalTensor<half> Narrow(const LocalTensor<float>& values, uint32_t count) {
    const LocalTensor<half> halves = out_.AllocTensor<half>();
    Cast(halves, values, RoundMode::CAST_NONE, count);
    out_.EnQue(halves);
    return out_.DeQue<half>();
  }

  // Leaves exp(score - the row's maximum so far) in scores_.
  __aicore__ void Weigh(const GlobalTensor<half>& queries, const GlobalTensor<half>& keys,
                        bool is_first, bool is_diagonal) {
    by_keys.SetTensorA(queries);
    by_keys.SetTensorB(keys, true);
    by_keys.Iterate();
    by_keys.GetTensorC(scores_, 0, true);
    by_keys.End();
    Muls(scores_, scores_, 1 / sqrt(static_cast<float>(kDepth)), kBlock * kBlock);
    if (is_diagonal)
      SelectWithBytesMask(scores_, scores_, -3e38F, future_, scratch_, {kBlock, kBlock, kBlock});
    if (is_first) {
      SoftmaxFlashV2<float, false>(scores_, sum_, max_, scores_, correction_, sum_, max_, scratch_,
                                   softmax_, kShape);
    } else {
      SoftmaxFlashV2<float, true>(scores_, sum_, max_, scores_, correction_, sum_, max_, scratch_,
                                  softmax_, kShape);
    }
  }

  __aicore__ void Accumulate(const GlobalTensor<half>& values, bool is_first) {
    const LocalTensor<half> weights = Narrow(scores_, kBlock * kBlock);
    by_values.SetTensorA(weights);
    by_values.SetTensorB(values);
    by_values.Iterate();
    by_values.GetTensorC(is_first ? total_ : partial_, 0, true);
    by_values.End();
    out_.FreeTensor(weights);
    if (is_first) return;
    // The earlier steps used a smaller maximum.
    Mul(total_, total_, correction_, kDepth, kBlock, kEachRowByItsBlock);
    Add(total_, total_, partial_, kBlock * kDepth);
  }

  LocalTensor<float> scores_, partial_, total_, sum_, max_, correction_;
  LocalTensor<uint8_t> future_, scratch_;
  TQue<TPosition::VECOUT, 1> out_;
  SoftMaxTiling softmax_;
};

// Launch it with a block, which has two vector cores, for every 2 x kBlock queries.
inline __global__ __aicore__ void attention(GM_ADDR q, GM_ADDR k, GM_ADDR v, GM_ADDR o,
                                            AttentionTiling tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  TPipe pipe;
  Attention op;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), op.by_keys, &tiling.scores, op.by_values,
                    &tiling.values);
  op.Init(pipe, tiling.scratch_bytes);
  op.Run(tensor_at<half>(q), tensor_at<half>(k), tensor_at<half>(v), tensor_at<half>(o),
         GetBlockIdx());
}

}  // namespace examples
