#include "kernel_operator.h"
#include "lib/matmul_intf.h"

// Flash attention with no mask, for heads of [length, kDepth]. A vector core takes a block of
// queries at a time, and goes through the keys in steps.
namespace {

using namespace AscendC;

constexpr int32_t kQueries = 64;
constexpr int32_t kKeys = 128;
constexpr int32_t kDepth = 128;

__aicore__ TCubeTiling OneBlock(int32_t m, int32_t n, int32_t k) {
  TCubeTiling tiling{1, m, n, k, k, m, n, k, m, n, k};
  tiling.depthA1 = tiling.depthB1 = tiling.stepM = tiling.stepN = 1;
  tiling.stepKa = tiling.stepKb = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 1;
  return tiling;
}

template <class T>
class Attention {
 public:
  __aicore__ void Init(TPipe& pipe) {
    scores_ = Take<float>(pipe, kQueries * kKeys);
    partial_ = Take<float>(pipe, kQueries * kDepth);
    total_ = Take<float>(pipe, kQueries * kDepth);
    sum_ = Take<float>(pipe, kQueries * 8);
    max_ = Take<float>(pipe, kQueries * 8);
    correction_ = Take<float>(pipe, kQueries * 8);
    scratch_ = Take<uint8_t>(pipe, kScratchBytes);
    pipe.InitBuffer(out_, 1, kQueries * max(kKeys, kDepth) * sizeof(T));
    softmax_ = SoftMaxFlashV2TilingFunc(kShape, sizeof(float), sizeof(float), kScratchBytes, true);
  }

  __aicore__ void Run(const GlobalTensor<T>& q, const GlobalTensor<T>& k, const GlobalTensor<T>& v,
                      const GlobalTensor<T>& o, int32_t length) {
    for (int32_t key = 0; key < length; key += kKeys) {
      by_keys.SetTensorA(q);
      by_keys.SetTensorB(k[key * kDepth], true);
      by_keys.IterateAll(scores_);
      by_keys.End();
      Muls(scores_, scores_, 1 / sqrt(static_cast<float>(kDepth)), kQueries * kKeys);
      key == 0 ? Weigh<false>() : Weigh<true>();

      const LocalTensor<T> weights = Narrow(scores_, kQueries * kKeys);
      by_values.SetTensorA(weights);
      by_values.SetTensorB(v[key * kDepth]);
      by_values.IterateAll(key == 0 ? total_ : partial_);
      by_values.End();
      out_.FreeTensor(weights);
      if (key == 0) continue;
      for (int32_t i = 0; i < kDepth; i += 64)
        Mul(total_[i], total_[i], correction_, 64, kQueries, kEachRowByItsBlock);
      Add(total_, total_, partial_, kQueries * kDepth);
    }
    for (int32_t i = 0; i < kDepth; i += 64)
      Div(total_[i], total_[i], sum_, 64, kQueries, kEachRowByItsBlock);
    const LocalTensor<T> result = Narrow(total_, kQueries * kDepth);
    DataCopy(o, result, kQueries * kDepth);
    out_.FreeTensor(result);
  }

  using InGm = MatmulType<TPosition::GM, CubeFormat::ND, T, true>;
  using ToUb = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
  Matmul<InGm, InGm, ToUb> by_keys;
  Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, T>, InGm, ToUb> by_values;

 private:
  static constexpr uint32_t kScratchBytes = 32 << 10;
  static constexpr SoftMaxShapeInfo kShape{kQueries, kKeys, kQueries, kKeys};
  static constexpr BinaryRepeatParams kEachRowByItsBlock{1, 1, 0, kDepth / 8, kDepth / 8, 1};

  template <class Element>
  static __aicore__ LocalTensor<Element> Take(TPipe& pipe, uint32_t count) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(Element));
    return buffer.Get<Element>();
  }

  template <bool kUpdates>
  __aicore__ void Weigh() {
    SoftmaxFlashV2<float, kUpdates>(scores_, sum_, max_, scores_, correction_, sum_, max_, scratch_,
                                    softmax_, kShape);
  }

  __aicore__ LocalTensor<T> Narrow(const LocalTensor<float>& values, int32_t count) {
    const LocalTensor<T> narrow = out_.AllocTensor<T>();
    if constexpr (std::is_same_v<T, float>) {
      Adds(narrow, values, 0.0F, count);
    } else {
      Cast(narrow, values, RoundMode::CAST_RINT, count);
    }
    out_.EnQue(narrow);
    return out_.DeQue<T>();
  }

  LocalTensor<float> scores_, partial_, total_, sum_, max_, correction_;
  LocalTensor<uint8_t> scratch_;
  TQue<TPosition::VECOUT, 1> out_;
  SoftMaxTiling softmax_;
};

}  // namespace

template <class T>
__global__ __aicore__ void attention_kernel(GM_ADDR q, GM_ADDR k, GM_ADDR v, GM_ADDR o,
                                            int32_t heads, int32_t length) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  TCubeTiling scores = OneBlock(kQueries, kKeys, kDepth);
  TCubeTiling values = OneBlock(kQueries, kDepth, kKeys);
  TPipe pipe;
  Attention<T> op;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), op.by_keys, &scores, op.by_values, &values);
  op.Init(pipe);
  GlobalTensor<T> queries, keys, weighed, results;
  queries.SetGlobalBuffer((__gm__ T*)q);
  keys.SetGlobalBuffer((__gm__ T*)k);
  weighed.SetGlobalBuffer((__gm__ T*)v);
  results.SetGlobalBuffer((__gm__ T*)o);
  for (int64_t row = GetBlockIdx() * kQueries; row < int64_t{heads} * length;
       row += 2 * GetBlockNum() * kQueries) {
    const int64_t head = row / length * length * kDepth;
    op.Run(queries[row * kDepth], keys[head], weighed[head], results[row * kDepth], length);
  }
}
