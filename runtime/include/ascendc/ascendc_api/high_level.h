#pragma once

#include "ascendc_api/issue_lanes.h"
#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/lacking.h"

namespace hostcore::detail {

template <class Dst, class Src>
void math(LaneOp op, const AscendC::LocalTensor<Dst>& dst, const AscendC::LocalTensor<Src>& src0,
          const AscendC::LocalTensor<Src>& src1, std::uint64_t scalar, const Local* scratch,
          std::uint32_t count, Site site) {
  issue_math({op, dtype_of<Dst>, dtype_of<Src>}, dst.place(), src0.place(), src1.place(), scalar,
             scratch, count, site);
}

// The call for one source. Only Sin, Cos and Exp of floats make use of isReuseSource.
template <bool kReusesSource, class T>
void unary_math(LaneOp op, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                const Local* scratch, std::uint32_t count, Site site) {
  math(op, dst, src, src, 0, scratch, count, site);
  if (kReusesSource && sizeof(T) == 4 &&
      (op == LaneOp::Sin || op == LaneOp::Cos || op == LaneOp::Exp))
    spoil_unless_shared(src.place(), tensor_bytes<T>(count), dst.place(), site);
}

}  // namespace hostcore::detail

// The element-wise high-level calls. The scratch and the count are optional; without a count, a
// call covers its source.
namespace AscendC {

#define HOSTCORE_MATH_HEAD template <class T, bool isReuseSource = false>

#define HOSTCORE_UNARY_MATH(Name, scratch, ...)                                              \
  HOSTCORE_MATH_HEAD void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,         \
                               __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {                  \
    hc::unary_math<isReuseSource>(hc::LaneOp::Name, dst, src, scratch, count, site);         \
  }                                                                                          \
  HOSTCORE_MATH_HEAD void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,         \
                               __VA_ARGS__ HOSTCORE_SITE) {                                  \
    hc::unary_math<isReuseSource>(hc::LaneOp::Name, dst, src, scratch, src.GetSize(), site); \
  }

#define HOSTCORE_BINARY_MATH(Name, scratch, ...)                                        \
  HOSTCORE_MATH_HEAD void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,   \
                               const LocalTensor<T>& src1, __VA_ARGS__ uint32_t count,  \
                               HOSTCORE_SITE) {                                         \
    hc::math(hc::LaneOp::Name, dst, src0, src1, 0, scratch, count, site);               \
  }                                                                                     \
  HOSTCORE_MATH_HEAD void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,   \
                               const LocalTensor<T>& src1, __VA_ARGS__ HOSTCORE_SITE) { \
    hc::math(hc::LaneOp::Name, dst, src0, src1, 0, scratch, src0.GetSize(), site);      \
  }

// Half is computed in float, as highPrecision asks. The formula of highPerformance, which gives up
// accuracy on every chip but the 950, is not published.
#define HOSTCORE_GELU_MATH(Name, scratch, ...)                                                   \
  template <class T, bool highPrecision = false, bool highPerformance = false>                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count,    \
            HOSTCORE_SITE) {                                                                     \
    if (highPerformance && __CCE_AICORE__ != 310) hc::lack(#Name " with highPerformance", site); \
    hc::math(hc::LaneOp::Name, dst, src, src, 0, scratch, count, site);                          \
  }

#define HOSTCORE_CLAMP(Name, scratch, ...)                                                       \
  HOSTCORE_MATH_HEAD void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,             \
                               __VA_ARGS__ hc::Scalar<T> bound, uint32_t count, HOSTCORE_SITE) { \
    hc::math(hc::LaneOp::Name, dst, src, src, hc::scalar_bits(bound), scratch, count, site);     \
  }

// hostcore/detail/math_calls.h lists these. GeGLU and ReGlu are src0 times the activation of src1.
#define HOSTCORE_MATH(Name, form, ...) HOSTCORE_SCRATCH_FORMS(HOSTCORE_##form##_MATH, Name, )
HOSTCORE_MATH_CALLS(HOSTCORE_MATH)
HOSTCORE_SCRATCH_FORMS(HOSTCORE_CLAMP, ClampMax, )
HOSTCORE_SCRATCH_FORMS(HOSTCORE_CLAMP, ClampMin, )
HOSTCORE_SCRATCH_FORMS(HOSTCORE_BINARY_MATH, Power, )

// The calls with a scalar. Power takes one as its exponent or as its base.
#define HOSTCORE_WITH_SCALAR(scratch, ...)                                                        \
  HOSTCORE_MATH_HEAD void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base,            \
                                hc::Scalar<T> exponent, __VA_ARGS__ uint32_t count,               \
                                HOSTCORE_SITE) {                                                  \
    hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent), scratch,      \
             count, site);                                                                        \
  }                                                                                               \
  HOSTCORE_MATH_HEAD void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base,            \
                                hc::Scalar<T> exponent, __VA_ARGS__ HOSTCORE_SITE) {              \
    hc::math(hc::LaneOp::PowerToScalar, dst, base, base, hc::scalar_bits(exponent), scratch,      \
             base.GetSize(), site);                                                               \
  }                                                                                               \
  HOSTCORE_MATH_HEAD void Power(const LocalTensor<T>& dst, hc::Scalar<T> base,                    \
                                const LocalTensor<T>& exponent, __VA_ARGS__ uint32_t count,       \
                                HOSTCORE_SITE) {                                                  \
    hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base), scratch,  \
             count, site);                                                                        \
  }                                                                                               \
  HOSTCORE_MATH_HEAD void Power(const LocalTensor<T>& dst, hc::Scalar<T> base,                    \
                                const LocalTensor<T>& exponent, __VA_ARGS__ HOSTCORE_SITE) {      \
    hc::math(hc::LaneOp::PowerOfScalar, dst, exponent, exponent, hc::scalar_bits(base), scratch,  \
             exponent.GetSize(), site);                                                           \
  }                                                                                               \
  HOSTCORE_MATH_HEAD void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0,           \
                                 const LocalTensor<T>& src1, float beta,                          \
                                 __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {                     \
    hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), scratch, count, site);   \
  }                                                                                               \
  HOSTCORE_MATH_HEAD void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0,           \
                                 const LocalTensor<T>& src1, float beta,                          \
                                 __VA_ARGS__ HOSTCORE_SITE) {                                     \
    hc::math(hc::LaneOp::SwiGlu, dst, src0, src1, hc::scalar_bits(beta), scratch, src0.GetSize(), \
             site);                                                                               \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_WITH_SCALAR)

// A level of 0 uses no series. From 7 terms for half, and 10 for float, what a series leaves out is
// less than a rounding error. The results of shorter ones are not published.
#define HOSTCORE_EXP(scratch, ...)                                                           \
  template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>                  \
  void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count, \
           HOSTCORE_SITE) {                                                                  \
    if (taylorExpandLevel != 0 && taylorExpandLevel < (sizeof(T) == 2 ? 7 : 10))             \
      hc::lack("Exp with so low a taylorExpandLevel", site);                                 \
    hc::unary_math<isReuseSource>(hc::LaneOp::Exp, dst, src, scratch, count, site);          \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_EXP)

#undef HOSTCORE_MATH_HEAD
#undef HOSTCORE_UNARY_MATH
#undef HOSTCORE_BINARY_MATH
#undef HOSTCORE_GELU_MATH
#undef HOSTCORE_CLAMP
#undef HOSTCORE_MATH
#undef HOSTCORE_WITH_SCALAR
#undef HOSTCORE_EXP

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

}  // namespace AscendC
