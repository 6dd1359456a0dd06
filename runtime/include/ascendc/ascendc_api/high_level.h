#pragma once

#include "ascendc_api/issue_lanes.h"

namespace hostcore::detail {

template <class Dst, class Src>
void math(LaneOp op, const AscendC::LocalTensor<Dst>& dst, const AscendC::LocalTensor<Src>& src0,
          const AscendC::LocalTensor<Src>& src1, std::uint64_t scalar, const Local* scratch,
          std::uint32_t count, Site site) {
  issue_math({op, dtype_of<Dst>, dtype_of<Src>}, dst.place(), src0.place(), src1.place(), scalar,
             scratch, count, site);
}

}  // namespace hostcore::detail

// The element-wise high-level calls. The scratch and the count are optional; without a count, a
// call covers its source. isReuseSource permits spoiling the source, which these never do.
namespace AscendC {

#define HOSTCORE_MATH(Name)                                                                        \
  template <class T, bool isReuseSource = false>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
            const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {          \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, &sharedTmpBuffer.place(), count, site);           \
  }                                                                                                \
  template <class T, bool isReuseSource = false>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) { \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, nullptr, count, site);                            \
  }                                                                                                \
  template <class T, bool isReuseSource = false>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
            const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {                          \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, &sharedTmpBuffer.place(), src.GetSize(), site);   \
  }                                                                                                \
  template <class T, bool isReuseSource = false>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, HOSTCORE_SITE) {                 \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, nullptr, src.GetSize(), site);                    \
  }

#define HOSTCORE_BINARY_MATH(Name, Op)                                                            \
  template <class T, bool isReuseSource = false>                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,    \
            const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {         \
    hc::math(hc::LaneOp::Op, dst, src0, src1, 0, &sharedTmpBuffer.place(), count, site);          \
  }                                                                                               \
  template <class T, bool isReuseSource = false>                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,    \
            uint32_t count, HOSTCORE_SITE) {                                                      \
    hc::math(hc::LaneOp::Op, dst, src0, src1, 0, nullptr, count, site);                           \
  }                                                                                               \
  template <class T, bool isReuseSource = false>                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,    \
            const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {                         \
    hc::math(hc::LaneOp::Op, dst, src0, src1, 0, &sharedTmpBuffer.place(), src0.GetSize(), site); \
  }                                                                                               \
  template <class T, bool isReuseSource = false>                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,    \
            HOSTCORE_SITE) {                                                                      \
    hc::math(hc::LaneOp::Op, dst, src0, src1, 0, nullptr, src0.GetSize(), site);                  \
  }

// The two flags trade accuracy for time on the device. Here every choice computes in float.
#define HOSTCORE_GELU(Name)                                                                        \
  template <class T, bool highPrecision = false, bool highPerformance = false>                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
            const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {          \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, &sharedTmpBuffer.place(), count, site);           \
  }                                                                                                \
  template <class T, bool highPrecision = false, bool highPerformance = false>                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) { \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, nullptr, count, site);                            \
  }

#define HOSTCORE_CLAMP(Name)                                                                    \
  template <class T, bool isReuseSource = false>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                               \
            const LocalTensor<uint8_t>& sharedTmpBuffer, hc::Scalar<T> bound, uint32_t count,   \
            HOSTCORE_SITE) {                                                                    \
    hc::math(hc::LaneOp::Name, dst, src, src, hc::scalar_bits(bound), &sharedTmpBuffer.place(), \
             count, site);                                                                      \
  }                                                                                             \
  template <class T, bool isReuseSource = false>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<T> bound,          \
            uint32_t count, HOSTCORE_SITE) {                                                    \
    hc::math(hc::LaneOp::Name, dst, src, src, hc::scalar_bits(bound), nullptr, count, site);    \
  }

HOSTCORE_MATH(Floor)
HOSTCORE_MATH(Round)
HOSTCORE_MATH(Trunc)
HOSTCORE_MATH(Frac)
HOSTCORE_MATH(Sign)
HOSTCORE_MATH(Sin)
HOSTCORE_MATH(Cos)
HOSTCORE_MATH(Tan)
HOSTCORE_MATH(Asin)
HOSTCORE_MATH(Acos)
HOSTCORE_MATH(Atan)
HOSTCORE_MATH(Sinh)
HOSTCORE_MATH(Cosh)
HOSTCORE_MATH(Tanh)
HOSTCORE_MATH(Asinh)
HOSTCORE_MATH(Acosh)
HOSTCORE_MATH(Atanh)
HOSTCORE_MATH(Erf)
HOSTCORE_MATH(Erfc)
HOSTCORE_MATH(Log)
HOSTCORE_MATH(Log2)
HOSTCORE_MATH(Log10)
HOSTCORE_MATH(Sigmoid)
HOSTCORE_MATH(Silu)
HOSTCORE_GELU(Gelu)
HOSTCORE_GELU(FasterGelu)
HOSTCORE_GELU(FasterGeluV2)
HOSTCORE_CLAMP(ClampMax)
HOSTCORE_CLAMP(ClampMin)
HOSTCORE_BINARY_MATH(Power, Power)
HOSTCORE_BINARY_MATH(Fmod, Fmod)
HOSTCORE_BINARY_MATH(Xor, Xor)
// src0 times the activation of src1.
HOSTCORE_BINARY_MATH(GeGLU, GeGlu)
HOSTCORE_BINARY_MATH(ReGlu, ReGlu)

#undef HOSTCORE_MATH
#undef HOSTCORE_BINARY_MATH
#undef HOSTCORE_GELU
#undef HOSTCORE_CLAMP

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, hc::Scalar<T> exponent,
           const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent),
           &sharedTmpBuffer.place(), count, site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, hc::Scalar<T> exponent,
           uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent), nullptr, count,
           site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, hc::Scalar<T> exponent,
           const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent),
           &sharedTmpBuffer.place(), base.GetSize(), site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, hc::Scalar<T> exponent,
           HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent), nullptr,
           base.GetSize(), site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, hc::Scalar<T> base, const LocalTensor<T>& exponent,
           const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base),
           &sharedTmpBuffer.place(), count, site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, hc::Scalar<T> base, const LocalTensor<T>& exponent,
           uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base), nullptr,
           count, site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, hc::Scalar<T> base, const LocalTensor<T>& exponent,
           const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base),
           &sharedTmpBuffer.place(), exponent.GetSize(), site);
}

template <class T, bool isReuseSource = false>
void Power(const LocalTensor<T>& dst, hc::Scalar<T> base, const LocalTensor<T>& exponent,
           HOSTCORE_SITE) {
  hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base), nullptr,
           exponent.GetSize(), site);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count,
            HOSTCORE_SITE) {
  hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), &sharedTmpBuffer.place(),
           count, site);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), nullptr, count, site);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), &sharedTmpBuffer.place(),
           src0.GetSize(), site);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            float beta, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), nullptr, src0.GetSize(),
           site);
}

// The count comes before beta.
template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, hc::Scalar<T> beta,
           HOSTCORE_SITE) {
  hc::math(hc::LaneOp::Swish, dst, src, src, hc::scalar_bits(beta), nullptr, count, site);
}

// Muls and then Add, so it rounds twice where the basic Axpy rounds once.
template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, hc::Scalar<U> scalar,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::AxpyInTwoSteps, dst, src, src, hc::scalar_bits(scalar),
           &sharedTmpBuffer.place(), count, site);
}

// Within 1 ulp at any taylorExpandLevel.
template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src,
         const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::Exp, dst, src, src, 0, &sharedTmpBuffer.place(), count, site);
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, HOSTCORE_SITE) {
  hc::math(hc::LaneOp::Exp, dst, src, src, 0, nullptr, count, site);
}

}  // namespace AscendC
