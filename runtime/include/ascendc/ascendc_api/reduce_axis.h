#pragma once

#include "ascendc_api/tensor.h"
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

}  // namespace AscendC

namespace hostcore::detail {

template <class Pattern, class T>
void reduce_pattern(const char* api, AxisFold fold, const AscendC::LocalTensor<T>& dst,
                    const AscendC::LocalTensor<T>& src, const Local* scratch,
                    const std::uint32_t* shape, bool rows_are_padded, Site site) {
  const std::uint64_t unit = rows_are_padded ? 32 / sizeof(T) : 1;
  reduce_axis(api, dtype_of<T>, fold, Pattern::kEachRow, dst.place(), src.place(), scratch,
              {shape[0], shape[1], (shape[1] + unit - 1) / unit * unit}, site);
}

template <class T, class Params>
void reduce_rows(const char* api, AxisFold fold, const AscendC::LocalTensor<T>& dst,
                 const AscendC::LocalTensor<T>& src, const Local* scratch, const Params& params,
                 Site site) {
  reduce_axis(api, dtype_of<T>, fold, true, dst.place(), src.place(), scratch,
              {params.outter, params.n, params.inner}, site);
}

template <class T, class Accumulator>
inline constexpr AxisFold mean_in = sizeof(Accumulator) > sizeof(T) ? AxisFold::WideMean
                                                                    : AxisFold::Mean;

}  // namespace hostcore::detail

namespace AscendC {

// With srcInnerPad, each row of src takes whole blocks. isReuseSource lets the device overwrite
// src; here src is always kept.
#define HOSTCORE_PATTERN_REDUCE(Name, fold)                                                    \
  template <class T, class pattern, bool isReuseSource = false>                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
            const LocalTensor<uint8_t>& sharedTmpBuffer, const uint32_t srcShape[],            \
            bool srcInnerPad, HOSTCORE_SITE) {                                                 \
    hc::reduce_pattern<pattern>(#Name, hc::AxisFold::fold, dst, src, &sharedTmpBuffer.place(), \
                                srcShape, srcInnerPad, site);                                  \
  }                                                                                            \
  template <class T, class pattern, bool isReuseSource = false>                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t srcShape[],   \
            bool srcInnerPad, HOSTCORE_SITE) {                                                 \
    hc::reduce_pattern<pattern>(#Name, hc::AxisFold::fold, dst, src, nullptr, srcShape,        \
                                srcInnerPad, site);                                            \
  }
HOSTCORE_PATTERN_REDUCE(ReduceSum, Sum)
HOSTCORE_PATTERN_REDUCE(ReduceMax, Max)
HOSTCORE_PATTERN_REDUCE(ReduceMin, Min)
HOSTCORE_PATTERN_REDUCE(ReduceMean, Mean)
HOSTCORE_PATTERN_REDUCE(ReduceProd, Product)
HOSTCORE_PATTERN_REDUCE(ReduceAny, Any)
HOSTCORE_PATTERN_REDUCE(ReduceAll, All)
#undef HOSTCORE_PATTERN_REDUCE

// reduceDim and isBasicBlock are reserved.
template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
         const LocalTensor<uint8_t>& sharedTmpBuffer, const SumParams& params, HOSTCORE_SITE) {
  hc::reduce_rows("Sum", hc::AxisFold::Sum, dst, src, &sharedTmpBuffer.place(), params, site);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params,
         HOSTCORE_SITE) {
  hc::reduce_rows("Sum", hc::AxisFold::Sum, dst, src, nullptr, params, site);
}

template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          const LocalTensor<uint8_t>& sharedTmpBuffer, const MeanParams& params, HOSTCORE_SITE) {
  hc::reduce_rows("Mean", hc::mean_in<T, accType>, dst, src, &sharedTmpBuffer.place(), params,
                  site);
}

template <class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,
          int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& params,
          HOSTCORE_SITE) {
  hc::reduce_rows("Mean", hc::mean_in<T, accType>, dst, src, nullptr, params, site);
}

}  // namespace AscendC
