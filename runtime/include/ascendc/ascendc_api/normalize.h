#pragma once

#include <initializer_list>

#include "ascendc_api/scratch_forms.h"
#include "ascendc_api/shape_info.h"
#include "hostcore/detail/arithmetic.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/normalize.h"
#include "kernel_tiling/vector_tiling.h"

// The norms and CumSum, for half and float. All compute in float. Means and variances take one
// element each, and a variance divides by the count. isReuseSource lets a call spoil a float
// source.
namespace AscendC {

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

// aLength rows of rLength elements, rLengthWithPadding from start to start.
struct NormalizePara {
  uint32_t aLength = 0;
  uint32_t rLength = 0;
  uint32_t rLengthWithPadding = 0;
};
using LayerNormPara = NormalizePara;

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
inline constexpr LayerNormConfig LNCFG_NORM;

// An aLength other than -1 repeats the call's.
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
  return {.isNoBeta = isNoBeta, .isNoGamma = isNoGamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

// isInplace promises that the outputs are the inputs, which hostcore allows in any case.
struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

// One row of abLength, of which abComputeLength hold data. nRec is 1 over the rows so far.
struct WelfordUpdateParam {
  uint32_t rnLength = 1;
  uint32_t abLength = 0;
  uint32_t abComputeLength = 0;
  float nRec = 0;
};

// abLength columns of rnLength values each, or of as many as the tensor of counts says. rRec is 1
// over all the values. The other fields repeat what those say.
struct WelfordFinalizePara {
  // Not part of Ascend C. No source says what the device does if they disagree.
  void note_disagreement(hostcore::detail::Site site) const {
    const float whole = abRec * static_cast<float>(static_cast<int32_t>(abLength));
    if (!(whole > 0.999F && whole < 1.001F))
      hostcore::detail::note_guess(site, "WelfordFinalize takes abRec to be 1 / abLength");
  }

  uint32_t rnLength = 0;
  uint32_t abLength = 0;
  uint32_t headCount = 0;
  uint32_t headCountLength = 0;
  uint32_t tailCount = 0;
  uint32_t tailCountLength = 0;
  float abRec = 0;
  float rRec = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <class Tiling>
constexpr Matrix norm_shape(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength,
          tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength, tiling.hLength};
}

// The device may have worked in a float source that isReuseSource gave it.
template <bool kIsGivenUp, class T, class U>
void give_up(const AscendC::LocalTensor<T>& source, std::uint32_t count,
             const AscendC::LocalTensor<U>& result, Site site) {
  if (kIsGivenUp && sizeof(T) == 4)
    spoil_unless_shared(source.place(), tensor_bytes<T>(count), result.place(), site);
}

}  // namespace hostcore::detail

namespace AscendC {

#define HOSTCORE_NORM_TENSORS                                                         \
  const LocalTensor<T>&dst, const LocalTensor<T>&mean, const LocalTensor<T>&variance, \
      const LocalTensor<T>&src
#define HOSTCORE_NORM(scratch)                                                       \
  hc::Norm {                                                                         \
    hostcore::dtype_of<T>, dst.place(), mean.place(), variance.place(), src.place(), \
        gamma.place(), beta.place(), scratch, epsilon, isReuseSource                 \
  }

// RmsNorm, LayerNorm and DeepNorm work over H of [B, S, H]. DeepNorm is LayerNorm of alpha x src +
// gx, and takes H up to 2040, and beta before gamma. GroupNorm takes [N, C, H x W], each plane
// padded to a block, with gamma and beta for each channel. BatchNorm works over B, with them for
// each of the batch.
#define HOSTCORE_NORMS(scratch, ...)                                                               \
  template <class T, bool isBasicBlock = false>                                                    \
  void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,  \
               __VA_ARGS__ hc::Scalar<T> epsilon, const RmsNormTiling& tiling, HOSTCORE_SITE) {    \
    hc::rms_norm(hostcore::dtype_of<T>, dst.place(), src.place(), gamma.place(), scratch, epsilon, \
                 hc::norm_shape(tiling), isBasicBlock, site);                                      \
  }                                                                                                \
  template <class T, bool isReuseSource = false>                                                   \
  void LayerNorm(HOSTCORE_NORM_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,   \
                 __VA_ARGS__ hc::Scalar<T> epsilon, const LayerNormTiling& tiling,                 \
                 HOSTCORE_SITE) {                                                                  \
    hc::layer_norm(HOSTCORE_NORM(scratch), hc::norm_shape(tiling), site);                          \
  }                                                                                                \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                        \
  void DeepNorm(HOSTCORE_NORM_TENSORS, const LocalTensor<T>& gx, const LocalTensor<T>& beta,       \
                const LocalTensor<T>& gamma, __VA_ARGS__ hc::Scalar<T> alpha,                      \
                hc::Scalar<T> epsilon, const DeepNormTiling& tiling, HOSTCORE_SITE) {              \
    hc::deep_norm(HOSTCORE_NORM(scratch), gx.place(), alpha, hc::norm_shape(tiling), isBasicBlock, \
                  site);                                                                           \
  }                                                                                                \
  template <class T, bool isReuseSource = false>                                                   \
  void GroupNorm(HOSTCORE_NORM_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,   \
                 __VA_ARGS__ hc::Scalar<T> epsilon, const GroupNormTiling& tiling,                 \
                 HOSTCORE_SITE) {                                                                  \
    hc::group_norm(HOSTCORE_NORM(scratch), {tiling.n * tiling.c, tiling.hw, tiling.hwAlignSize},   \
                   tiling.c, tiling.g, site);                                                      \
  }                                                                                                \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                        \
  void BatchNorm(HOSTCORE_NORM_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,   \
                 __VA_ARGS__ hc::Scalar<T> epsilon, const BatchNormTiling& tiling,                 \
                 HOSTCORE_SITE) {                                                                  \
    hc::batch_norm(HOSTCORE_NORM(scratch),                                                         \
                   {tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize}, isBasicBlock, \
                   site);                                                                          \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_NORMS)

#define HOSTCORE_NORMALIZE(variance, scratch)                                                      \
  if (config.isOnlyOutput) hc::lack("a norm with isOnlyOutput", site);                             \
  hc::normalize({hostcore::dtype_of<T>, hostcore::dtype_of<U>, dst.place(), mean.place(),          \
                 variance, rstd.place(), src.place(), config.isNoGamma ? nullptr : &gamma.place(), \
                 config.isNoBeta ? nullptr : &beta.place(), scratch, epsilon},                     \
                {para.aLength, para.rLength, para.rLengthWithPadding}, site);

// rstd is 1 / sqrt(variance + epsilon). Normalize is the second half of this form of LayerNorm.
// isReuseSource is reserved, and the tiling only repeats `para`.
#define HOSTCORE_RSTD_NORMS(scratch, ...)                                                          \
  template <class U, class T, bool isReuseSource = false,                                          \
            const LayerNormConfig& config = LNCFG_NORM>                                            \
  void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,                        \
                 const LocalTensor<float>& rstd, const LocalTensor<T>& src,                        \
                 const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,           \
                 __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling& /*tiling*/, \
                 HOSTCORE_SITE) {                                                                  \
    HOSTCORE_NORMALIZE(nullptr, scratch)                                                           \
  }                                                                                                \
  template <class U, class T, bool isReuseSource = false,                                          \
            const NormalizeConfig& config = NLCFG_NORM>                                            \
  void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd,                        \
                 const LocalTensor<float>& mean, const LocalTensor<float>& variance,               \
                 const LocalTensor<T>& src, const LocalTensor<U>& gamma,                           \
                 const LocalTensor<U>& beta, __VA_ARGS__ float epsilon, const NormalizePara& para, \
                 HOSTCORE_SITE) {                                                                  \
    static_assert(config.reducePattern == ReducePattern::AR, "Normalize works along rows");        \
    if (config.aLength != -1 && static_cast<uint32_t>(config.aLength) != para.aLength)             \
      hc::lack("Normalize with two different aLength", site);                                      \
    HOSTCORE_NORMALIZE(&variance.place(), scratch)                                                 \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_RSTD_NORMS)

// resForGamma is the normalised x, from which LayerNormGradBeta sums the weights' gradients.
#define HOSTCORE_GRADIENTS(scratch, ...)                                                     \
  template <class T, bool isReuseSource = false>                                             \
  void LayerNormGrad(const LocalTensor<T>& pdX, const LocalTensor<T>& resForGamma,           \
                     const LocalTensor<T>& dy, const LocalTensor<T>& x,                      \
                     const LocalTensor<T>& variance, const LocalTensor<T>& mean,             \
                     const LocalTensor<T>& gamma, __VA_ARGS__ hc::Scalar<T> epsilon,         \
                     const LayerNormGradTiling& tiling,                                      \
                     const LayerNormGradShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {          \
    if (shapeInfo.dataFormat != DataFormat::ND)                                              \
      hc::lack("LayerNormGrad in a format other than ND", site);                             \
    hc::layer_norm_gradient(                                                                 \
        {hostcore::dtype_of<T>, pdX.place(), resForGamma.place(), dy.place(), x.place(),     \
         variance.place(), mean.place(), gamma.place(), scratch, epsilon, isReuseSource},    \
        hc::norm_shape(tiling), site);                                                       \
  }                                                                                          \
  template <class T, bool isReuseSource = false>                                             \
  void LayerNormGradBeta(const LocalTensor<T>& pdGamma, const LocalTensor<T>& pdBeta,        \
                         const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,        \
                         __VA_ARGS__ const LayerNormGradBetaTiling& tiling, HOSTCORE_SITE) { \
    hc::layer_norm_weight_gradients(hostcore::dtype_of<T>, pdGamma.place(), pdBeta.place(),  \
                                    resForGamma.place(), dy.place(), scratch,                \
                                    hc::norm_shape(tiling), site);                           \
    for (const auto& source : {resForGamma, dy})                                             \
      hc::give_up<isReuseSource>(source, tiling.bLength * tiling.sLength * tiling.hLength,   \
                                 pdGamma, site);                                             \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_GRADIENTS)

#define HOSTCORE_WELFORD_TENSORS                                          \
  const LocalTensor<float>&outMean, const LocalTensor<float>&outVariance, \
      const LocalTensor<float>&inMean, const LocalTensor<float>&inVariance
#define HOSTCORE_WELFORD(scratch, length)                                                     \
  hc::Welford {                                                                               \
    outMean.place(), outVariance.place(), inMean.place(), inVariance.place(), scratch, length \
  }

// Between updates, the "variance" is each column's sum of squared distances from its mean.
// Both start from zeros. WelfordFinalize's isReuseSource is reserved.
#define HOSTCORE_WELFORDS(scratch, ...)                                                           \
  template <class T, class U = float, bool isReuseSource = false,                                 \
            const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                             \
  void WelfordUpdate(HOSTCORE_WELFORD_TENSORS, const LocalTensor<T>& x,                           \
                     __VA_ARGS__ const WelfordUpdateParam& para, HOSTCORE_SITE) {                 \
    if (para.rnLength != 1) hc::lack("WelfordUpdate of more than one row", site);                 \
    hc::welford_update(HOSTCORE_WELFORD(scratch, para.abComputeLength), hostcore::dtype_of<T>,    \
                       x.place(), para.nRec, site);                                               \
    hc::give_up<isReuseSource>(x, para.abComputeLength, outMean, site);                           \
  }                                                                                               \
  template <bool isReuseSource = false>                                                           \
  void WelfordFinalize(HOSTCORE_WELFORD_TENSORS, __VA_ARGS__ const WelfordFinalizePara& para,     \
                       HOSTCORE_SITE) {                                                           \
    if (para.tailCountLength != 0 && para.tailCount != para.headCount)                            \
      hc::lack("WelfordFinalize with a tail but no tensor of counts", site);                      \
    para.note_disagreement(site);                                                                 \
    hc::welford_finalize(HOSTCORE_WELFORD(scratch, para.abLength), nullptr, para.rnLength,        \
                         para.rRec, site);                                                        \
  }                                                                                               \
  template <bool isReuseSource = false>                                                           \
  void WelfordFinalize(HOSTCORE_WELFORD_TENSORS, const LocalTensor<int32_t>& counts,              \
                       __VA_ARGS__ const WelfordFinalizePara& para, HOSTCORE_SITE) {              \
    para.note_disagreement(site);                                                                 \
    hc::welford_finalize(HOSTCORE_WELFORD(scratch, para.abLength), &counts.place(), 0, para.rRec, \
                         site);                                                                   \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_WELFORDS)

#define HOSTCORE_CUMSUM(scratch, ...)                                                              \
  template <class T, const CumSumConfig& config = defaultCumSumConfig>                             \
  void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, \
              __VA_ARGS__ const CumSumInfo& info, HOSTCORE_SITE) {                                 \
    hc::cumulative_sum(hostcore::dtype_of<T>, dst.place(),                                         \
                       config.outputLastRow ? &lastRow.place() : nullptr, src.place(), scratch,    \
                       config.isLastAxis, {info.outter, info.inner, info.inner}, site);            \
    hc::give_up<config.isReuseSource>(src, info.outter * info.inner, dst, site);                   \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_CUMSUM)

#undef HOSTCORE_NORM_TENSORS
#undef HOSTCORE_NORM
#undef HOSTCORE_NORMS
#undef HOSTCORE_NORMALIZE
#undef HOSTCORE_RSTD_NORMS
#undef HOSTCORE_GRADIENTS
#undef HOSTCORE_WELFORD_TENSORS
#undef HOSTCORE_WELFORD
#undef HOSTCORE_WELFORDS
#undef HOSTCORE_CUMSUM

}  // namespace AscendC
