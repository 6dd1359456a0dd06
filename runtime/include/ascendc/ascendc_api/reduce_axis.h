#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/reduce.h"

// Reductions along one axis of a matrix. Results are consecutive.
namespace AscendC {

namespace Pattern::Reduce {
// Of two axes, R is the one that is reduced and A the one that is kept.
struct AR {
  static constexpr bool kEachRow = true;
};
struct RA {
  static constexpr bool kEachRow = false;
};
}  // namespace Pattern::Reduce

// `outter` rows of `n` elements, `inner` elements from start to start.
struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

// With srcInnerPad, each row of src takes whole blocks. isReuseSource lets the call spoil src.
#define HOSTCORE_PATTERN_REDUCE(Name, fold, scratch, ...)                                \
  template <class T, class pattern, bool isReuseSource = false>                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
            __VA_ARGS__ const uint32_t srcShape[], bool srcInnerPad, HOSTCORE_SITE) {    \
    const uint64_t unit = srcInnerPad ? 32 / sizeof(T) : 1;                              \
    hc::reduce_axis({hostcore::dtype_of<T>,                                              \
                     hc::AxisFold::fold,                                                 \
                     dst.place(),                                                        \
                     src.place(),                                                        \
                     scratch,                                                            \
                     {srcShape[0], srcShape[1], (srcShape[1] + unit - 1) / unit * unit}, \
                     pattern::kEachRow,                                                  \
                     true,                                                               \
                     isReuseSource},                                                     \
                    site);                                                               \
  }

// In Sum and Mean, the template arguments after the types are reserved.
#define HOSTCORE_REDUCTIONS(scratch, ...)                                                        \
  HOSTCORE_PATTERN_REDUCE(ReduceSum, Sum, scratch, __VA_ARGS__)                                  \
  HOSTCORE_PATTERN_REDUCE(ReduceMax, Max, scratch, __VA_ARGS__)                                  \
  HOSTCORE_PATTERN_REDUCE(ReduceMin, Min, scratch, __VA_ARGS__)                                  \
  HOSTCORE_PATTERN_REDUCE(ReduceMean, Mean, scratch, __VA_ARGS__)                                \
  HOSTCORE_PATTERN_REDUCE(ReduceProd, Product, scratch, __VA_ARGS__)                             \
  HOSTCORE_PATTERN_REDUCE(ReduceAny, Any, scratch, __VA_ARGS__)                                  \
  HOSTCORE_PATTERN_REDUCE(ReduceAll, All, scratch, __VA_ARGS__)                                  \
  template <class T, int32_t reduceDim = -1, bool isReuseSource = false,                         \
            bool isBasicBlock = false>                                                           \
  void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
           __VA_ARGS__ const SumParams& params, HOSTCORE_SITE) {                                 \
    hc::reduce_axis({hostcore::dtype_of<T>,                                                      \
                     hc::AxisFold::Sum,                                                          \
                     dst.place(),                                                                \
                     src.place(),                                                                \
                     scratch,                                                                    \
                     {params.outter, params.n, params.inner}},                                   \
                    site);                                                                       \
  }                                                                                              \
  template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,   \
            int32_t reduceDim = -1>                                                              \
  void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                \
            __VA_ARGS__ const MeanParams& params, HOSTCORE_SITE) {                               \
    const auto fold = sizeof(accType) > sizeof(T) ? hc::AxisFold::WideMean : hc::AxisFold::Mean; \
    hc::reduce_axis({hostcore::dtype_of<T>,                                                      \
                     fold,                                                                       \
                     dst.place(),                                                                \
                     src.place(),                                                                \
                     scratch,                                                                    \
                     {params.outter, params.n, params.inner}},                                   \
                    site);                                                                       \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_REDUCTIONS)
#undef HOSTCORE_PATTERN_REDUCE
#undef HOSTCORE_REDUCTIONS

// dst[0] is the sum of src0 ^ src1, which is added up in float and saturates.
#define HOSTCORE_XOR_SUM(scratch, ...)                                                          \
  template <class T, bool isReuseSource = false>                                                \
  void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                      \
                    const LocalTensor<T>& src1, __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {    \
    hc::reduce_xor_sum(hostcore::dtype_of<T>, dst.place(), src0.place(), src1.place(), scratch, \
                       count, site);                                                            \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_XOR_SUM)
#undef HOSTCORE_XOR_SUM

}  // namespace AscendC
