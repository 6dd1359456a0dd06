#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/quantization.h"

// Between floats and small integers.
namespace AscendC {

// A count that is not 0 replaces the call's own. workLocalSize only promises a size of scratch.
struct AscendQuantConfig {
  constexpr AscendQuantConfig(uint32_t count = 0, uint32_t offsets = 0, uint32_t scales = 0,
                              uint32_t scratchBytes = 0)
      : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(scratchBytes) {}

  uint32_t calcCount;
  uint32_t offsetCount;
  uint32_t scaleCount;
  uint32_t workLocalSize;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

// m rows of n, of which the first calCount are converted. Each row of dst takes whole blocks.
struct DequantParams {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t calCount = 0;
};

// In the first, one row that is several times calCount counts as that many rows.
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// The shapes of the two tensors of factors. Left at 0, they follow from the tensors' sizes.
struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <class T>
Factor factor_of(const AscendC::LocalTensor<T>& tensor, std::uint32_t count = 0) {
  return {&tensor.place(), dtype_of<T>, count != 0 ? count : tensor.GetSize()};
}
inline Factor factor_of(float value, std::uint32_t /*count*/ = 0) { return {.value = value}; }

template <class Dst, class Src>
Quantization quantization(const AscendC::LocalTensor<Dst>& dst,
                          const AscendC::LocalTensor<Src>& src, const Local* scratch, Factor scale,
                          Factor offset = {}) {
  return {dtype_of<Dst>, dtype_of<Src>, dst.place(), src.place(), scratch, scale, offset};
}

template <class T, class Scale, class Offset>
void quantize(const AscendC::LocalTensor<std::int8_t>& dst, const AscendC::LocalTensor<T>& src,
              const Local* scratch, const Scale& scale, const Offset& offset,
              AscendC::AscendQuantConfig fixed, AscendC::AscendQuantConfig given, Site site) {
  const auto either = [](std::uint32_t a, std::uint32_t b) { return a != 0 ? a : b; };
  quantize_to_bytes(
      quantization(dst, src, scratch, factor_of(scale, either(fixed.scaleCount, given.scaleCount)),
                   factor_of(offset, either(fixed.offsetCount, given.offsetCount))),
      either(fixed.calcCount, given.calcCount), site);
}

template <bool kIsTransposed, class Src>
Grouping grouping_of(const AscendC::LocalTensor<Src>& src, std::uint32_t depth,
                     const AscendC::AntiQuantShapeInfo& info, Site site) {
  if (info.offsetHeight != 0 &&
      (info.offsetHeight != info.scaleHeight || info.offsetWidth != info.scaleWidth))
    note_guess(site, "AscendAntiQuant's offsets have the shape of its scales");
  return {src.GetSize(), depth, kIsTransposed ? info.scaleWidth : info.scaleHeight,
          kIsTransposed ? info.scaleHeight : info.scaleWidth, kIsTransposed};
}

}  // namespace hostcore::detail

namespace AscendC {

#define HOSTCORE_QUANT_HEAD                                             \
  template <class T, bool isReuseSource = false,                        \
            const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG> \
  void AscendQuant
#define HOSTCORE_QUANT_TENSORS const LocalTensor<int8_t>&dst, const LocalTensor<T>&src

// src x scale + offset, with all three and each step in half, then rounded to even and saturated. A
// tensor of factors repeats along src.
#define HOSTCORE_QUANT(scratch, ...)                                                              \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ float scale, float offset,              \
                      uint32_t count, HOSTCORE_SITE) {                                            \
    hc::quantize(dst, src, scratch, scale, offset, config, {count}, site);                        \
  }                                                                                               \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ float scale, float offset,              \
                      HOSTCORE_SITE) {                                                            \
    hc::quantize(dst, src, scratch, scale, offset, config, {src.GetSize()}, site);                \
  }                                                                                               \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,            \
                      hc::Scalar<T> offset, uint32_t scaleCount, uint32_t count, HOSTCORE_SITE) { \
    hc::quantize(dst, src, scratch, scale, offset, config, {count, 0, scaleCount}, site);         \
  }                                                                                               \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,            \
                      hc::Scalar<T> offset, HOSTCORE_SITE) {                                      \
    hc::quantize(dst, src, scratch, scale, offset, config, {src.GetSize()}, site);                \
  }                                                                                               \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,            \
                      const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t offsetCount,    \
                      uint32_t count, HOSTCORE_SITE) {                                            \
    hc::quantize(dst, src, scratch, scale, offset, config, {count, offsetCount, scaleCount},      \
                 site);                                                                           \
  }                                                                                               \
  HOSTCORE_QUANT_HEAD(HOSTCORE_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,            \
                      const LocalTensor<T>& offset, HOSTCORE_SITE) {                              \
    hc::quantize(dst, src, scratch, scale, offset, config, {src.GetSize()}, site);                \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_QUANT)

#define HOSTCORE_DEQUANT_HEAD \
  template <class Dst, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
#define HOSTCORE_DEQUANT_TENSORS const LocalTensor<Dst>&dst, const LocalTensor<int32_t>&src
#define HOSTCORE_DEQUANT_BODY(scratch, rows, columns, pitch)                \
  hc::dequantize(hc::quantization(dst, src, scratch, hc::factor_of(scale)), \
                 {rows, columns, pitch}, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW, site);

// src x scale in float, rounded once to half or bfloat16_t. A uint64_t scale holds a float in its
// low half. In the older forms, which take a count or nothing, a row is as long as the tensor of
// scales.
#define HOSTCORE_DEQUANT(scratch, ...)                                                             \
  HOSTCORE_DEQUANT_HEAD void AscendDequant(                                                        \
      HOSTCORE_DEQUANT_TENSORS, const LocalTensor<Scale>& scale, __VA_ARGS__ DequantParams params, \
      HOSTCORE_SITE){HOSTCORE_DEQUANT_BODY(                                                        \
      scratch, params.m, params.calCount,                                                          \
      params.n)} HOSTCORE_DEQUANT_HEAD requires std::is_convertible_v<Scale, float>                \
  void AscendDequant(HOSTCORE_DEQUANT_TENSORS, Scale scale, __VA_ARGS__ DequantParams params,      \
                     HOSTCORE_SITE){HOSTCORE_DEQUANT_BODY(scratch, params.m, params.calCount,      \
                                                          params.n)} HOSTCORE_DEQUANT_HEAD void    \
  AscendDequant(HOSTCORE_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,                         \
                __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {                                       \
    const uint32_t length = scale.GetSize();                                                       \
    if (length == 0 || count % length != 0)                                                        \
      hc::fail(hostcore::FaultId::ParameterRange, site,                                            \
               "AscendDequant's count must be a multiple of the length of its scale");             \
    HOSTCORE_DEQUANT_BODY(scratch, count / length, length, length)                                 \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_DEQUANT)

HOSTCORE_DEQUANT_HEAD void AscendDequant(HOSTCORE_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,
                                         const LocalTensor<uint8_t>& sharedTmpBuffer,
                                         HOSTCORE_SITE) {
  AscendDequant<Dst, Scale, mode>(dst, src, scale, sharedTmpBuffer, src.GetSize(), site);
}
HOSTCORE_DEQUANT_HEAD void AscendDequant(HOSTCORE_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,
                                         HOSTCORE_SITE) {
  AscendDequant<Dst, Scale, mode>(dst, src, scale, src.GetSize(), site);
}

#define HOSTCORE_ANTI_QUANT_FORM(Factor, offset_parameter, offset, scratch, ...)          \
  template <class Src, class Dst, bool isTranspose>                                       \
  void AscendAntiQuant(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,          \
                       offset_parameter(Factor) Factor scale, __VA_ARGS__ uint32_t k,     \
                       const AntiQuantShapeInfo& shapeInfo = {}, HOSTCORE_SITE) {         \
    hc::anti_quantize(                                                                    \
        hc::quantization(dst, src, scratch, hc::factor_of(scale), hc::factor_of(offset)), \
        hc::grouping_of<isTranspose>(src, k, shapeInfo, site), site);                     \
  }
#define HOSTCORE_OFFSET(Factor) Factor offset,
#define HOSTCORE_NO_OFFSET(Factor)

// scale x (src + offset). src is [K, N], or transposed [N, K], and a factor serves a group along K.
// Each step is rounded to half; a bfloat16_t result is computed in float and rounded once.
#define HOSTCORE_ANTI_QUANT(scratch, ...)                                                          \
  HOSTCORE_ANTI_QUANT_FORM(const LocalTensor<Dst>&, HOSTCORE_OFFSET, offset, scratch, __VA_ARGS__) \
  HOSTCORE_ANTI_QUANT_FORM(const LocalTensor<Dst>&, HOSTCORE_NO_OFFSET, 0.0F, scratch,             \
                           __VA_ARGS__)                                                            \
  HOSTCORE_ANTI_QUANT_FORM(hc::Scalar<Dst>, HOSTCORE_OFFSET, offset, scratch, __VA_ARGS__)
HOSTCORE_SCRATCH_FORMS(HOSTCORE_ANTI_QUANT)
HOSTCORE_ANTI_QUANT_FORM(hc::Scalar<Dst>, HOSTCORE_NO_OFFSET, 0.0F, &sharedTmpBuffer.place(),
                         const LocalTensor<uint8_t>& sharedTmpBuffer, )

#undef HOSTCORE_QUANT_HEAD
#undef HOSTCORE_QUANT_TENSORS
#undef HOSTCORE_QUANT
#undef HOSTCORE_DEQUANT_HEAD
#undef HOSTCORE_DEQUANT_TENSORS
#undef HOSTCORE_DEQUANT_BODY
#undef HOSTCORE_DEQUANT
#undef HOSTCORE_ANTI_QUANT_FORM
#undef HOSTCORE_OFFSET
#undef HOSTCORE_NO_OFFSET
#undef HOSTCORE_ANTI_QUANT

}  // namespace AscendC
