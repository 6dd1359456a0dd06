#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/softmax.h"
#include "kernel_tiling/vector_tiling.h"

// The softmax family, for half and float. All compute in float. Per-row tensors such as sum and max
// take a whole block for each row, and may be float when the data is half. isReuseSource is
// reserved.
namespace AscendC {

// srcM rows, srcK elements from start to start, of which oriSrcM and oriSrcK hold data. Columns
// past oriSrcK are neither read nor written. With isDataFormatNZ, the data is [k / 16, m, 16].
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

// In the second, per-row tensors take one element for each row.
enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

// A nonzero oriSrcM or oriSrcK fixes that length at compile time. With isCheckTiling, the device
// redoes a tiling that does not match the shape.
struct SoftmaxConfig {
  constexpr SoftmaxConfig(bool checksTiling = true, uint32_t rows = 0, uint32_t columns = 0,
                          SoftmaxMode layout = SoftmaxMode::SOFTMAX_NORMAL)
      : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(columns), mode(layout) {}

  bool isCheckTiling;
  uint32_t oriSrcM;
  uint32_t oriSrcK;
  SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

// The form of the host's function that a kernel calls.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shapeInfo, uint32_t /*dataTypeSize1*/, uint32_t dataTypeSize2,
    uint32_t localWorkSpaceSize, bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
    bool /*isDataFormatNZ*/ = false, bool isFlashOutputBrc = false) {
  return hc::softmax_tiling(shapeInfo.srcM, shapeInfo.srcK,
                            isFlashOutputBrc     ? 1
                            : dataTypeSize2 == 2 ? 16
                                                 : 8,
                            localWorkSpaceSize);
}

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
template <class T, class Tiling>
SoftmaxShape softmax_shape(const AscendC::LocalTensor<T>& src, const Tiling& tiling,
                           AscendC::SoftMaxShapeInfo info, const AscendC::SoftmaxConfig& config,
                           bool is_basic_block, bool is_nz, Site site) {
  if (info.srcK == 0) info = as_rows(src.GetShapeInfo(site));
  const auto first_given = [](std::uint32_t a, std::uint32_t b) { return a != 0 ? a : b; };
  const std::uint32_t pitch = first_given(info.srcK, first_given(tiling.srcK, config.oriSrcK));
  const std::uint32_t stored = first_given(info.srcM, first_given(info.oriSrcM, tiling.srcM));
  const std::uint32_t rows = first_given(config.oriSrcM, stored);
  if (!config.isCheckTiling && tiling.srcK != 0 && (tiling.srcK != pitch || tiling.srcM != stored))
    note_guess(site, "without isCheckTiling, softmax follows its shape and not another's tiling");
  return {{rows, first_given(config.oriSrcK, first_given(info.oriSrcK, pitch)), pitch},
          is_nz ? first_given(stored, rows) : 0,
          is_basic_block};
}

}  // namespace hostcore::detail

namespace AscendC {

#define HOSTCORE_OPTIONS                                                              \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define HOSTCORE_LAST_PARAMETERS const SoftMaxShapeInfo &shapeInfo = {}, HOSTCORE_SITE
// The first fields of hc::Softmax: without per-row tensors, and with them.
#define HOSTCORE_DATA(kind, scratch)                                                 \
  hc::Softmax::Kind::kind, hostcore::dtype_of<T>, dst.place(), src.place(), scratch, \
      hc::softmax_shape(src, tiling, shapeInfo, config, isBasicBlock, isDataFormatNZ, site)
#define HOSTCORE_STATISTICS(kind, scratch)                                         \
  HOSTCORE_DATA(kind, scratch), hostcore::dtype_of<S>, &sum.place(), &max.place(), \
      config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC

// SimpleSoftMax is exp(src - max) / sum with both given. LogSoftMax takes the logarithm to base 10.
#define HOSTCORE_SOFTMAX(scratch, ...)                                                             \
  template <class T, HOSTCORE_OPTIONS>                                                             \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
               __VA_ARGS__ const SoftMaxTiling& tiling, HOSTCORE_LAST_PARAMETERS) {                \
    hc::softmax({HOSTCORE_DATA(Plain, scratch)}, site);                                            \
  }                                                                                                \
  template <class T, HOSTCORE_OPTIONS, class S>                                                    \
  void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,    \
               const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,                 \
               HOSTCORE_LAST_PARAMETERS) {                                                         \
    hc::softmax({HOSTCORE_STATISTICS(Plain, scratch)}, site);                                      \
  }                                                                                                \
  template <class T, HOSTCORE_OPTIONS, class S>                                                    \
  void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum,                         \
                     const LocalTensor<S>& max, const LocalTensor<T>& src,                         \
                     __VA_ARGS__ const SoftMaxTiling& tiling, HOSTCORE_LAST_PARAMETERS) {          \
    hc::softmax({HOSTCORE_STATISTICS(Simple, scratch)}, site);                                     \
  }                                                                                                \
  template <class T, bool isReuseSource = false, bool isDataFormatNZ = false, class S>             \
  void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, \
                  const LocalTensor<T>& src, __VA_ARGS__ const LogSoftMaxTiling& tiling,           \
                  HOSTCORE_LAST_PARAMETERS) {                                                      \
    constexpr SoftmaxConfig config;                                                                \
    constexpr bool isBasicBlock = false;                                                           \
    hc::softmax({HOSTCORE_STATISTICS(Log, scratch)}, site);                                        \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_SOFTMAX)

// Softmax over a row that comes in pieces. With isUpdate, inSum and inMax are those of the pieces
// so far, and expMax is the factor that brings their results up to date. Any output may be its
// input. SoftmaxFlashV2's factor is exp(inMax - max). SoftmaxFlash divides by the sum, so its
// factor is that times inSum / sum.
#define HOSTCORE_FLASH_TENSORS                                                  \
  const LocalTensor<S>&sum, const LocalTensor<S>&max, const LocalTensor<T>&src, \
      const LocalTensor<E>&expMax, const LocalTensor<S>&inSum, const LocalTensor<S>&inMax
#define HOSTCORE_FLASH_BODY(kind, scratch, packed_max)                           \
  const hc::Softmax::Update update{inSum.place(), inMax.place(), expMax.place(), \
                                   hostcore::dtype_of<E>};                       \
  hc::softmax({HOSTCORE_STATISTICS(kind, scratch), isUpdate ? &update : nullptr, packed_max}, site);
#define HOSTCORE_FLASH(scratch, ...)                                                          \
  template <class T, bool isUpdate = false, HOSTCORE_OPTIONS, class S, class E>               \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, HOSTCORE_FLASH_TENSORS,                      \
                      __VA_ARGS__ const SoftMaxTiling& tiling, HOSTCORE_LAST_PARAMETERS) {    \
    HOSTCORE_FLASH_BODY(FlashV2, scratch, nullptr)                                            \
  }                                                                                           \
  template <class T, bool isUpdate = false, HOSTCORE_OPTIONS, class S, class E>               \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& outReduceMax,          \
                      HOSTCORE_FLASH_TENSORS, __VA_ARGS__ const SoftMaxTiling& tiling,        \
                      HOSTCORE_LAST_PARAMETERS) {                                             \
    HOSTCORE_FLASH_BODY(FlashV2, scratch, &outReduceMax.place())                              \
  }                                                                                           \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false, class S, class E> \
  void SoftmaxFlash(const LocalTensor<T>& dst, HOSTCORE_FLASH_TENSORS,                        \
                    __VA_ARGS__ const SoftMaxTiling& tiling, bool isUpdate = false,           \
                    HOSTCORE_LAST_PARAMETERS) {                                               \
    constexpr SoftmaxConfig config;                                                           \
    constexpr bool isDataFormatNZ = false;                                                    \
    HOSTCORE_FLASH_BODY(Flash, scratch, nullptr)                                              \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_FLASH)

// With s the row's sum of grad x src, dst is (grad - s) x src. The front is s alone.
#define HOSTCORE_GRADIENT(scratch, ...)                                                           \
  template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                     \
  void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                         \
                   const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,            \
                   bool isFront = false, HOSTCORE_LAST_PARAMETERS) {                              \
    hc::softmax_gradient(                                                                         \
        isFront, hostcore::dtype_of<T>, dst.place(), grad.place(), src.place(), scratch,          \
        hc::softmax_shape(src, tiling, shapeInfo, {}, false, isDataFormatNZ, site), site);        \
  }                                                                                               \
  template <class T, bool isBasicBlock = false, bool isDataFormatNZ = false>                      \
  void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                    \
                        const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,       \
                        HOSTCORE_LAST_PARAMETERS) {                                               \
    hc::softmax_gradient(                                                                         \
        true, hostcore::dtype_of<T>, dst.place(), grad.place(), src.place(), scratch,             \
        hc::softmax_shape(src, tiling, shapeInfo, {}, isBasicBlock, isDataFormatNZ, site), site); \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_GRADIENT)

// Fills with `to` each row whose maximum has the bits `from`, as a wholly masked row's has. The
// maxima are a block apart, or stepSizeMode elements.
template <class T, class S, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& softMaxRes, const LocalTensor<S>& max, uint32_t from,
                      hc::Scalar<T> to, const SoftMaxShapeInfo& shapeInfo, HOSTCORE_SITE) {
  return hc::adjust_softmax(
      hostcore::dtype_of<T>, softMaxRes.place(), hostcore::dtype_of<S>, max.place(),
      stepSizeMode != 0 ? stepSizeMode : 32 / sizeof(S), from, to,
      hc::softmax_shape(softMaxRes, SoftMaxTiling(), shapeInfo, {}, false, isDataFormatNZ, site),
      site);
}

#undef HOSTCORE_OPTIONS
#undef HOSTCORE_LAST_PARAMETERS
#undef HOSTCORE_DATA
#undef HOSTCORE_STATISTICS
#undef HOSTCORE_SOFTMAX
#undef HOSTCORE_FLASH_TENSORS
#undef HOSTCORE_FLASH_BODY
#undef HOSTCORE_FLASH
#undef HOSTCORE_GRADIENT

}  // namespace AscendC
