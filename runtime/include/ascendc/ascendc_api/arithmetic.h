#pragma once

#include "ascendc_api/cast.h"
#include "ascendc_api/compare.h"
#include "ascendc_api/fill.h"
#include "ascendc_api/issue_lanes.h"
#include "ascendc_api/tensor_operators.h"

// Element-wise arithmetic. Every call has a count form and a repeat form, whose mask is a number of
// lanes or an array of bits. Which types a chip has is checked when the call runs.
namespace AscendC {

#define HOSTCORE_UNARY(Name)                                                                      \
  template <class T>                                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, HOSTCORE_SITE) { \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, 0, count, site);                           \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Mask mask,                  \
            int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {                \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, 0,                                         \
                      hc::repeats_of(mask, isSetMask, repeatTimes, params), site);                \
  }

#define HOSTCORE_BINARY(Name) HOSTCORE_BINARY_AS(Name, Name)
#define HOSTCORE_BINARY_AS(Name, Op)                                                               \
  template <class T>                                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,     \
            int32_t count, HOSTCORE_SITE) {                                                        \
    hc::issue_tensors(hc::LaneOp::Op, dst, src0, src1, 0, count, site);                            \
  }                                                                                                \
  template <class T, bool isSetMask = true>                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,     \
            hc::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params, HOSTCORE_SITE) { \
    hc::issue_tensors(hc::LaneOp::Op, dst, src0, src1, 0,                                          \
                      hc::repeats_of(mask, isSetMask, repeatTimes, params), site);                 \
  }

#define HOSTCORE_MIXED_BINARY(Name)                                                                \
  template <class T, class U>                                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,     \
            int32_t count, HOSTCORE_SITE) {                                                        \
    hc::issue_tensors(hc::LaneOp::Name, dst, src0, src1, 0, count, site);                          \
  }                                                                                                \
  template <class T, class U, bool isSetMask = true>                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,     \
            hc::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params, HOSTCORE_SITE) { \
    hc::issue_tensors(hc::LaneOp::Name, dst, src0, src1, 0,                                        \
                      hc::repeats_of(mask, isSetMask, repeatTimes, params), site);                 \
  }

// The second pair is for callers that also name the scalar's type.
#define HOSTCORE_WITH_SCALAR(Name)                                                                \
  template <class T, bool isSetMask = true>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<T> scalar,           \
            int32_t count, HOSTCORE_SITE) {                                                       \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, hc::scalar_bits(scalar),                   \
                      hc::counted<isSetMask>(count), site);                                       \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<T> scalar,           \
            hc::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) { \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, hc::scalar_bits(scalar),                   \
                      hc::repeats_of(mask, isSetMask, repeatTimes, params), site);                \
  }                                                                                               \
  template <class T, class U, bool isSetMask = true>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<U> scalar,           \
            int32_t count, HOSTCORE_SITE) {                                                       \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, hc::scalar_bits<T>(scalar),                \
                      hc::counted<isSetMask>(count), site);                                       \
  }                                                                                               \
  template <class T, class U, bool isSetMask = true>                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<U> scalar,           \
            hc::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) { \
    hc::issue_tensors(hc::LaneOp::Name, dst, src, src, hc::scalar_bits<T>(scalar),                \
                      hc::repeats_of(mask, isSetMask, repeatTimes, params), site);                \
  }

HOSTCORE_UNARY(Abs)
HOSTCORE_UNARY(Exp)
HOSTCORE_UNARY(Ln)
HOSTCORE_UNARY(Not)
HOSTCORE_UNARY(Relu)
HOSTCORE_UNARY(Sqrt)
// Estimates with 8 good bits, as on the device.
HOSTCORE_UNARY(Reciprocal)
HOSTCORE_UNARY(Rsqrt)

HOSTCORE_BINARY(Add)
HOSTCORE_BINARY(Sub)
HOSTCORE_BINARY(Mul)
HOSTCORE_BINARY(Div)
HOSTCORE_BINARY(Max)
HOSTCORE_BINARY(Min)
HOSTCORE_BINARY(And)
HOSTCORE_BINARY(Or)
HOSTCORE_BINARY(AddRelu)
HOSTCORE_BINARY(SubRelu)
// dst = src0 * dst + src1.
HOSTCORE_BINARY(FusedMulAdd)
HOSTCORE_BINARY(FusedMulAddRelu)
HOSTCORE_BINARY_AS(MulAddRelu, FusedMulAddRelu)

// dst = src0 * src1 + dst.
HOSTCORE_MIXED_BINARY(MulAddDst)
HOSTCORE_MIXED_BINARY(MulCast)
HOSTCORE_MIXED_BINARY(AddReluCast)
HOSTCORE_MIXED_BINARY(SubReluCast)

HOSTCORE_WITH_SCALAR(Adds)
HOSTCORE_WITH_SCALAR(Muls)
HOSTCORE_WITH_SCALAR(Maxs)
HOSTCORE_WITH_SCALAR(Mins)
HOSTCORE_WITH_SCALAR(LeakyRelu)

#undef HOSTCORE_UNARY
#undef HOSTCORE_BINARY
#undef HOSTCORE_BINARY_AS
#undef HOSTCORE_MIXED_BINARY
#undef HOSTCORE_WITH_SCALAR

// Before the 950, the bitwise instructions see 16-bit lanes whatever the tensors hold, and the
// count is of those lanes. Kernels double the count for 32 bits, and often leave it for 8.
#if __CCE_AICORE__ != 310
#define HOSTCORE_ON_16_BITS                                       \
  template <class T>                                              \
  requires(std::is_integral_v<T> && sizeof(T) != 2) [[deprecated( \
      "the count is taken to be of 16-bit lanes; ReinterpretCast<uint16_t>() says so")]]

#define HOSTCORE_BITWISE(Name)                                                              \
  HOSTCORE_ON_16_BITS void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,      \
                                const LocalTensor<T>& src1, int32_t count, HOSTCORE_SITE) { \
    hc::issue_on_16_bits(hc::LaneOp::Name, dst, src0, src1, count, site);                   \
  }

HOSTCORE_BITWISE(And)
HOSTCORE_BITWISE(Or)
HOSTCORE_ON_16_BITS void Not(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count,
                             HOSTCORE_SITE) {
  hc::issue_on_16_bits(hc::LaneOp::Not, dst, src, src, count, site);
}

#undef HOSTCORE_BITWISE
#undef HOSTCORE_ON_16_BITS
#endif

// dst = scalar * src + dst.
template <class T, class U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, hc::Scalar<U> scalar, int32_t count,
          HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::Axpy, dst, src, src, hc::scalar_bits(scalar), count, site);
}

template <class T, class U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, hc::Scalar<U> scalar, hc::Mask mask,
          int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::Axpy, dst, src, src, hc::scalar_bits(scalar),
                    hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

// dst = max((src0 + src1) * scale, 0), with the scale of SetDeqScale.
template <class T, class U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                int32_t count, HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::AddDeqRelu, dst, src0, src1, hc::deq_scale(site), count, site);
}

template <class T, class U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                hc::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params,
                HOSTCORE_SITE) {
  hc::issue_tensors(hc::LaneOp::AddDeqRelu, dst, src0, src1, hc::deq_scale(site),
                    hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                const LocalTensor<int32_t>& src1, hc::Mask mask, int64_t repeatTimes,
                const BinaryRepeatParams& params, HOSTCORE_SITE) {
  AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTimes, params, site);
}

}  // namespace AscendC

namespace hostcore::detail {

template <class T, class Shape>
void shift(LaneOp op, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
           std::int64_t distance, const Shape& shape, Site site) {
  issue_tensors(op, dst, src, src, shift_distance(op, dtype_of<T>, distance, site), shape, site);
}

}  // namespace hostcore::detail

namespace AscendC {

// A plain shift, so a signed element may change its sign.
template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t distance,
               int32_t count, HOSTCORE_SITE) {
  hc::shift(hc::LaneOp::ShiftLeft, dst, src, distance, hc::counted<isSetMask>(count), site);
}

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t distance,
               hc::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params, HOSTCORE_SITE) {
  hc::shift(hc::LaneOp::ShiftLeft, dst, src, distance,
            hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t distance,
                int32_t count, HOSTCORE_SITE) {
  hc::shift(hc::LaneOp::ShiftRight, dst, src, distance, hc::counted<isSetMask>(count), site);
}

// With roundEn, a signed element gains the last bit shifted out.
template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t distance,
                hc::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params,
                bool roundEn = false, HOSTCORE_SITE) {
  hc::shift(roundEn ? hc::LaneOp::ShiftRightRounded : hc::LaneOp::ShiftRight, dst, src, distance,
            hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

}  // namespace AscendC
