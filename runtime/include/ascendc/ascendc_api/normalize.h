#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/normalize.h"
#include "kernel_tiling/vector_tiling.h"

// SoftMax, the norms and CumSum, for half and float. All compute in float. isReuseSource and
// isBasicBlock only let the device take short cuts, and change no result.
namespace AscendC {

// srcM rows, srcK elements from start to start, of which oriSrcM and oriSrcK hold data.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

// A nonzero oriSrcM or oriSrcK fixes that length at compile time.
struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

}  // namespace AscendC

namespace hostcore::detail {

// All dimensions but the last count as rows.
inline AscendC::SoftMaxShapeInfo as_rows(const AscendC::ShapeInfo& noted) {
  if (noted.shapeDim == 0 || noted.shape[noted.shapeDim - 1] == 0) return {};
  const std::uint32_t pitch = noted.shape[noted.shapeDim - 1];
  const std::uint32_t rows = GetShapeSize(noted) / pitch;
  return {rows, pitch, rows,
          noted.originalShapeDim != 0 ? noted.originalShape[noted.originalShapeDim - 1] : pitch};
}

// The shape given in the call, or else the one noted on src, or else the tiling's.
template <bool kIsNz, class T>
Matrix softmax_shape(const AscendC::SoftmaxConfig& config, const SoftMaxTiling& tiling,
                     AscendC::SoftMaxShapeInfo info, const AscendC::LocalTensor<T>& src,
                     Site site) {
  static_assert(!kIsNz, "hostcore has no SoftMax for the NZ format");
  if (info.srcK == 0) info = as_rows(src.GetShapeInfo(site));
  const auto first_given = [](std::uint32_t a, std::uint32_t b) { return a != 0 ? a : b; };
  const std::uint32_t pitch = first_given(info.srcK, first_given(tiling.srcK, config.oriSrcK));
  const std::uint32_t rows = first_given(info.srcM, first_given(info.oriSrcM, tiling.srcM));
  return {first_given(config.oriSrcM, rows),
          first_given(config.oriSrcK, first_given(info.oriSrcK, pitch)), pitch};
}

template <class Tiling>
constexpr Matrix norm_shape(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength,
          tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength, tiling.hLength};
}

}  // namespace hostcore::detail

namespace AscendC {

#define HOSTCORE_SOFTMAX_OPTIONS                                                               \
  class T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
                const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define HOSTCORE_SOFTMAX(statistics, scratch)                                       \
  hc::softmax(hostcore::dtype_of<T>, dst.place(), src.place(), statistics, scratch, \
              hc::softmax_shape<isDataFormatNZ>(config, tiling, shapeInfo, src, site), site)

// sum and max take a whole block for each row. They may be float when the data is half.
template <HOSTCORE_SOFTMAX_OPTIONS, class S>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
             const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {
  const hc::SoftmaxStatistics outputs{hostcore::dtype_of<S>, sum.place(), max.place(), false};
  HOSTCORE_SOFTMAX(&outputs, &sharedTmpBuffer.place());
}

template <HOSTCORE_SOFTMAX_OPTIONS, class S>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
             const LocalTensor<T>& src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {
  const hc::SoftmaxStatistics outputs{hostcore::dtype_of<S>, sum.place(), max.place(), false};
  HOSTCORE_SOFTMAX(&outputs, nullptr);
}

template <HOSTCORE_SOFTMAX_OPTIONS>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint8_t>& sharedTmpBuffer, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {
  HOSTCORE_SOFTMAX(nullptr, &sharedTmpBuffer.place());
}

template <HOSTCORE_SOFTMAX_OPTIONS>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {
  HOSTCORE_SOFTMAX(nullptr, nullptr);
}

// exp(src - max) / sum, with both given.
template <HOSTCORE_SOFTMAX_OPTIONS, class S>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                   const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
                   const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shapeInfo = {},
                   HOSTCORE_SITE) {
  const hc::SoftmaxStatistics inputs{hostcore::dtype_of<S>, sum.place(), max.place(), true};
  HOSTCORE_SOFTMAX(&inputs, &sharedTmpBuffer.place());
}

template <HOSTCORE_SOFTMAX_OPTIONS, class S>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                   const LocalTensor<T>& src, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {
  const hc::SoftmaxStatistics inputs{hostcore::dtype_of<S>, sum.place(), max.place(), true};
  HOSTCORE_SOFTMAX(&inputs, nullptr);
}

#undef HOSTCORE_SOFTMAX
#undef HOSTCORE_SOFTMAX_OPTIONS

template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
             const LocalTensor<uint8_t>& sharedTmpBuffer, hc::Scalar<T> epsilon,
             const RmsNormTiling& tiling, HOSTCORE_SITE) {
  hc::rms_norm(hostcore::dtype_of<T>, dst.place(), src.place(), gamma.place(),
               &sharedTmpBuffer.place(), epsilon, hc::norm_shape(tiling), site);
}

template <class T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
             hc::Scalar<T> epsilon, const RmsNormTiling& tiling, HOSTCORE_SITE) {
  hc::rms_norm(hostcore::dtype_of<T>, dst.place(), src.place(), gamma.place(), nullptr, epsilon,
               hc::norm_shape(tiling), site);
}

// mean and variance take one element for each row.
template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& sharedTmpBuffer, hc::Scalar<T> epsilon,
               const LayerNormTiling& tiling, HOSTCORE_SITE) {
  hc::layer_norm(
      hostcore::dtype_of<T>,
      {dst.place(), mean.place(), variance.place(), src.place(), gamma.place(), beta.place()},
      &sharedTmpBuffer.place(), epsilon, hc::norm_shape(tiling), site);
}

template <class T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
               const LocalTensor<T>& variance, const LocalTensor<T>& src,
               const LocalTensor<T>& gamma, const LocalTensor<T>& beta, hc::Scalar<T> epsilon,
               const LayerNormTiling& tiling, HOSTCORE_SITE) {
  hc::layer_norm(
      hostcore::dtype_of<T>,
      {dst.place(), mean.place(), variance.place(), src.place(), gamma.place(), beta.place()},
      nullptr, epsilon, hc::norm_shape(tiling), site);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const LocalTensor<uint8_t>& sharedTmpBuffer, const CumSumInfo& info, HOSTCORE_SITE) {
  hc::cumulative_sum(hostcore::dtype_of<T>, dst.place(),
                     config.outputLastRow ? &lastRow.place() : nullptr, src.place(),
                     &sharedTmpBuffer.place(), config.isLastAxis,
                     {info.outter, info.inner, info.inner}, site);
}

template <class T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const CumSumInfo& info, HOSTCORE_SITE) {
  hc::cumulative_sum(hostcore::dtype_of<T>, dst.place(),
                     config.outputLastRow ? &lastRow.place() : nullptr, src.place(), nullptr,
                     config.isLastAxis, {info.outter, info.inner, info.inner}, site);
}

}  // namespace AscendC
