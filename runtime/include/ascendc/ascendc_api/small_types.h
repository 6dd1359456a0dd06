#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/small_floats.h"

// The Ascend 950's element types.
using fp8_e4m3fn_t = hostcore::SmallFloat<hostcore::DType::Float8E4M3>;
using fp8_e5m2_t = hostcore::SmallFloat<hostcore::DType::Float8E5M2>;
using fp8_e8m0_t = hostcore::SmallFloat<hostcore::DType::Float8E8M0>;
using hifloat8_t = hostcore::SmallFloat<hostcore::DType::HiFloat8>;
using fp4x2_e2m1_t = hostcore::SmallFloat<hostcore::DType::Float4E2M1>;
using fp4x2_e1m2_t = hostcore::SmallFloat<hostcore::DType::Float4E1M2>;
using int4x2_t = hostcore::Int4Pair;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::int4x2_t;
using ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t;

// Of a pair of 4-bit floats, this reads the first.
template <hostcore::DType kType>
float Cast(hostcore::SmallFloat<kType> value) {
  return static_cast<float>(value);
}

template <class T>
struct Complex {
  using Part = T;

  Complex() = default;
  template <class Real>
  requires std::is_convertible_v<Real, T>
  constexpr Complex(Real realPart, T imaginaryPart = 0) : real(realPart), imag(imaginaryPart) {}

  T real;
  T imag;
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

namespace AscendC {
using ::complex32, ::complex64;
}
