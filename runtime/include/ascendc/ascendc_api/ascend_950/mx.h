#pragma once

#include "ascendc_api/ascend_950/cube_loads.h"
#include "ascendc_api/small_types.h"

// Products of the MX formats, in which each 32 small floats along K share a scale.
using mx_fp8_e4m3_t = hostcore::detail::Scaled<fp8_e4m3fn_t>;
using mx_fp8_e5m2_t = hostcore::detail::Scaled<fp8_e5m2_t>;

namespace hostcore::detail {

template <class T>
auto with_scales(const AscendC::LocalTensor<T>& matrix) {
  static_assert(kIsFp8<T> || kIsFp4<T>, "MmadMx takes 8-bit or 4-bit floats, but not hifloat8_t");
  return matrix.template ReinterpretCast<std::conditional_t<HasScales<T>, T, Scaled<T>>>();
}

}  // namespace hostcore::detail

namespace AscendC {

using ::mx_fp8_e4m3_t, ::mx_fp8_e5m2_t;

// X counts bands of 16 lines, and Y and the strides blocks of 32 bytes, each for 64 values along K.
struct LoadData2DMxParams {
  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

template <class T, class U = T, class Scale>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<Scale>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mx, HOSTCORE_SITE) {
  LoadData(dst, src, params, site);
  const uint32_t skipped = (uint32_t{mx.xStartPosition} * mx.srcStride + mx.yStartPosition) * 32;
  hc::load_scales(
      {dst.place(), srcMx.place() + skipped, mx.xStep, mx.yStep, mx.srcStride, mx.dstStride}, site);
}

template <class C, class A, class B>
void MmadMx(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
            const MmadParams& params, HOSTCORE_SITE) {
  Mmad(c, hc::with_scales(a), hc::with_scales(b), params, site);
}
template <class C, class A, class B, class Bias>
void MmadMx(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
            const LocalTensor<Bias>& bias, const MmadParams& params, HOSTCORE_SITE) {
  Mmad(c, hc::with_scales(a), hc::with_scales(b), bias, params, site);
}

}  // namespace AscendC
