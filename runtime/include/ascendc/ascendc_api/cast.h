#pragma once

#include "ascendc_api/issue_lanes.h"

namespace AscendC {

// CAST_NONE rounds as CAST_RINT does, to nearest even. CAST_ROUND takes ties away from zero.
enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  CAST_EVEN = CAST_RINT,  // these two are SIMT's names
  CAST_ZERO = CAST_TRUNC,
  UNKNOWN = 0xFF  // in a register Cast that needs no rounding
};

}  // namespace AscendC

namespace hostcore::detail {

template <class Dst, class Src, class Shape>
void cast(const AscendC::LocalTensor<Dst>& dst, const AscendC::LocalTensor<Src>& src,
          AscendC::RoundMode mode, const Shape& shape, Site site) {
  if (mode == AscendC::RoundMode::CAST_HYBRID) {
    if (dtype_of<Dst> != DType::HiFloat8)
      fail(FaultId::Unsupported, site, "CAST_HYBRID is only for a Cast to hifloat8_t");
    // It has no LaneOp, so the scalar tells it from CAST_ROUND.
    return issue_tensors(LaneOp::CastRound, dst, src, src, 1, shape, site);
  }
  if (mode > AscendC::RoundMode::CAST_ODD)
    fail(FaultId::ParameterRange, site, "Cast's RoundMode is not one of the eight");
  constexpr bool kScaled = dtype_of<Dst> == DType::Float16 && dtype_of<Src> == DType::Int32;
  issue_tensors(static_cast<LaneOp>(mode), dst, src, src, kScaled ? deq_scale(site) : 0, shape,
                site);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class Dst, class Src>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, uint32_t count,
          HOSTCORE_SITE) {
  hc::cast(dst, src, mode, count, site);
}

// The mask counts lanes of the wider type; each stride counts its own operand's blocks.
template <class Dst, class Src, bool isSetMask = true>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, hc::Mask mask,
          int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {
  hc::cast(dst, src, mode, hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

// Scales Cast from int32_t to half, and AddDeqRelu.
inline void SetDeqScale(half scale, HOSTCORE_SITE) { hc::set_deq_scale(scale, site); }

// The rest are for CastDeq. With signMode its result is int8_t, and otherwise uint8_t.
inline void SetDeqScale(float scale, int16_t offset, bool signMode, HOSTCORE_SITE) {
  const hc::Quantizer quantizer{scale, offset, signMode};
  hc::set_quantizers(&quantizer, false, site);
}

struct VdeqInfo {
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    for (int i = 0; i < hc::kQuantizers; ++i) quantizers[i] = {scales[i], offsets[i], signModes[i]};
  }

  hc::Quantizer quantizers[hc::kQuantizers];
};

// The device keeps the table in vdeq's first 128 bytes, so they are overwritten.
template <class T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info, HOSTCORE_SITE) {
  hc::set_quantizers(info.quantizers, true, site);
  for (int i = 0; i < hc::kQuantizers; ++i) {
    const hc::Quantizer& one = info.quantizers[i];
    vdeq.template ReinterpretCast<uint64_t>().SetValue(
        i,
        hc::scalar_bits(one.scale) | (hc::scalar_bits(one.offset) & 0x1FF) << 37 |
            uint64_t{one.is_signed} << 46,
        site);
  }
}

// Each block of src gives half a block of dst: the upper half with halfBlock. From int32_t to
// half it is Cast, with that call's scale.
template <class Dst, class Src, bool isVecDeq = true, bool halfBlock = true>
void CastDeq(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, uint32_t count,
             HOSTCORE_SITE) {
  if constexpr (std::is_same_v<Dst, half> && std::is_same_v<Src, int32_t>)
    return Cast(dst, src, RoundMode::CAST_NONE, count, site);
  hc::issue(hc::Quantize{{&hc::quantize_unit, site},
                         dst.place(),
                         src.place(),
                         hostcore::dtype_of<Dst>,
                         hostcore::dtype_of<Src>,
                         isVecDeq,
                         halfBlock,
                         count,
                         nullptr});
}

template <class Dst, class Src, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>
void CastDeq(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, hc::Mask mask,
             int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {
  if constexpr (std::is_same_v<Dst, half> && std::is_same_v<Src, int32_t>)
    return Cast<Dst, Src, isSetMask>(dst, src, RoundMode::CAST_NONE, mask, repeatTimes, params,
                                     site);
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, repeatTimes, params);
  hc::issue(hc::Quantize{{&hc::quantize_unit, site},
                         dst.place(),
                         src.place(),
                         hostcore::dtype_of<Dst>,
                         hostcore::dtype_of<Src>,
                         isVecDeq,
                         halfBlock,
                         0,
                         &repeats});
}

// Its newer name.
template <class Dst, class Src, bool... options>
void CastDequant(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, uint32_t count,
                 HOSTCORE_SITE) {
  CastDeq<Dst, Src, options...>(dst, src, count, site);
}
template <class Dst, class Src, bool... options>
void CastDequant(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, hc::Mask mask,
                 int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {
  CastDeq<Dst, Src, options...>(dst, src, mask, repeatTimes, params, site);
}

// The source type comes first, unlike the tensor form's.
template <class Src, class Dst, RoundMode mode>
Dst ScalarCast(hc::Scalar<Src> value, HOSTCORE_SITE) {
  const uint64_t bits = hc::cast_scalar(
      {static_cast<hc::LaneOp>(mode), hostcore::dtype_of<Dst>, hostcore::dtype_of<Src>},
      hc::scalar_bits(value), site);
  Dst result;
  __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(result));
  return result;
}

template <class Src, class Dst, RoundMode mode>
Dst Cast(hc::Scalar<Src> value, HOSTCORE_SITE) {
  return ScalarCast<Src, Dst, mode>(value, site);
}

template <class T>
constexpr float ToFloat(const T& value) {
  return static_cast<float>(value);
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }
// The newer name of both.
constexpr float Cast(bfloat16_t value) { return ToFloat(value); }
constexpr bfloat16_t Cast(float value) { return ToBfloat16(value); }

}  // namespace AscendC
