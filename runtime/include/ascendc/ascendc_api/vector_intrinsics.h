#pragma once

#include "ascendc_api/arithmetic.h"
#include "ascendc_api/cast.h"
#include "ascendc_api/compare.h"
#include "ascendc_api/fill.h"
#include "ascendc_api/intrinsics.h"
#include "ascendc_api/rearrange.h"
#include "ascendc_api/reduce.h"
#include "ascendc_api/sort.h"

// The compiler's built-ins for the vector unit, on the pointers of intrinsics.h. They obey the mask
// register.

#define HOSTCORE_UB(T, address) hostcore::detail::ub_tensor(static_cast<const T*>(address), site)
#define HOSTCORE_UNARY_STRIDES \
  uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat
#define HOSTCORE_UNARY_WALK           \
  AscendC::MASK_PLACEHOLDER, repeats, \
      AscendC::UnaryRepeatParams(dstBlock, srcBlock, dstRepeat, srcRepeat), site

#define HOSTCORE_BINARY_STRIDES                                                               \
  uint8_t repeats, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, \
      uint8_t src0Repeat, uint8_t src1Repeat
#define HOSTCORE_BINARY_PARAMS \
  AscendC::BinaryRepeatParams(dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat)
#define HOSTCORE_BINARY_WALK AscendC::MASK_PLACEHOLDER, repeats, HOSTCORE_BINARY_PARAMS, site

#define HOSTCORE_RAW_BINARY(name, Api)                                                      \
  template <class T>                                                                        \
  void name(T* dst, const T* src0, const T* src1, HOSTCORE_BINARY_STRIDES, HOSTCORE_SITE) { \
    AscendC::Api<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src0), HOSTCORE_UB(T, src1), \
                           HOSTCORE_BINARY_WALK);                                           \
  }
#define HOSTCORE_RAW_UNARY(name, Api)                                                      \
  template <class T>                                                                       \
  void name(T* dst, const T* src, HOSTCORE_UNARY_STRIDES, HOSTCORE_SITE) {                 \
    AscendC::Api<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), HOSTCORE_UNARY_WALK); \
  }
#define HOSTCORE_RAW_SCALAR(name, Api)                                                             \
  template <class T>                                                                               \
  void name(T* dst, const T* src, hostcore::detail::Scalar<T> scalar, HOSTCORE_UNARY_STRIDES,      \
            HOSTCORE_SITE) {                                                                       \
    AscendC::Api<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), scalar, HOSTCORE_UNARY_WALK); \
  }

namespace hostcore::detail {

// There are some eighty of these, and objects build faster than as many templates.
template <class To, class From>
struct RawCast {
  void operator()(To* dst, const From* src, HOSTCORE_UNARY_STRIDES, HOSTCORE_SITE) const {
    AscendC::Cast<To, From, false>(HOSTCORE_UB(To, dst), HOSTCORE_UB(From, src), mode,
                                   HOSTCORE_UNARY_WALK);
  }

  AscendC::RoundMode mode;
};

}  // namespace hostcore::detail

#define HOSTCORE_RAW_CAST(name, To, From, mode) \
  inline constexpr hostcore::detail::RawCast<To, From> name = {AscendC::RoundMode::mode};

HOSTCORE_RAW_BINARY(vadd, Add)
HOSTCORE_RAW_BINARY(vsub, Sub)
HOSTCORE_RAW_BINARY(vmul, Mul)
HOSTCORE_RAW_BINARY(vdiv, Div)
HOSTCORE_RAW_BINARY(vmax, Max)
HOSTCORE_RAW_BINARY(vmin, Min)
HOSTCORE_RAW_BINARY(vand, And)
HOSTCORE_RAW_BINARY(vor, Or)
HOSTCORE_RAW_BINARY(vmadd, FusedMulAdd)
HOSTCORE_RAW_BINARY(vmaddrelu, FusedMulAddRelu)
HOSTCORE_RAW_BINARY(vaddrelu, AddRelu)
HOSTCORE_RAW_BINARY(vsubrelu, SubRelu)
HOSTCORE_RAW_UNARY(vabs, Abs)
HOSTCORE_RAW_UNARY(vexp, Exp)
HOSTCORE_RAW_UNARY(vln, Ln)
HOSTCORE_RAW_UNARY(vnot, Not)
HOSTCORE_RAW_UNARY(vrec, Reciprocal)
HOSTCORE_RAW_UNARY(vrelu, Relu)
HOSTCORE_RAW_UNARY(vrsqrt, Rsqrt)
HOSTCORE_RAW_UNARY(vsqrt, Sqrt)
HOSTCORE_RAW_SCALAR(vadds, Adds)
HOSTCORE_RAW_SCALAR(vmuls, Muls)
HOSTCORE_RAW_SCALAR(vmaxs, Maxs)
HOSTCORE_RAW_SCALAR(vmins, Mins)
HOSTCORE_RAW_SCALAR(vlrelu, LeakyRelu)
HOSTCORE_RAW_SCALAR(vshl, ShiftLeft)

// The last letter is the rounding.
#define HOSTCORE_RAW_ROUNDINGS(name, To, From)     \
  HOSTCORE_RAW_CAST(name##r, To, From, CAST_RINT)  \
  HOSTCORE_RAW_CAST(name##f, To, From, CAST_FLOOR) \
  HOSTCORE_RAW_CAST(name##c, To, From, CAST_CEIL)  \
  HOSTCORE_RAW_CAST(name##a, To, From, CAST_ROUND) \
  HOSTCORE_RAW_CAST(name##z, To, From, CAST_TRUNC)
HOSTCORE_RAW_CAST(vconv_s82f16, half, int8_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_u82f16, half, uint8_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s162f16, half, int16_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s162f32, float, int16_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s322f32, float, int32_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s322s16, int16_t, int32_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s322s64, int64_t, int32_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_s642s32, int32_t, int64_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_f162s8, int8_t, half, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_f162u8, uint8_t, half, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_f162f32, float, half, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_bf162f32, float, bfloat16_t, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_f322f16, half, float, CAST_NONE)
HOSTCORE_RAW_CAST(vconv_f322f16o, half, float, CAST_ODD)
HOSTCORE_RAW_ROUNDINGS(vconv_f322f16, half, float)
HOSTCORE_RAW_ROUNDINGS(vconv_f322bf16, bfloat16_t, float)
HOSTCORE_RAW_ROUNDINGS(vconv_f322f32, float, float)
HOSTCORE_RAW_ROUNDINGS(vconv_f322s32, int32_t, float)
HOSTCORE_RAW_ROUNDINGS(vconv_f162s8, int8_t, half)
HOSTCORE_RAW_ROUNDINGS(vconv_f162s32, int32_t, half)
HOSTCORE_RAW_ROUNDINGS(vconv_f162s16, int16_t, half)
HOSTCORE_RAW_ROUNDINGS(vconv_f162u8, uint8_t, half)
HOSTCORE_RAW_ROUNDINGS(vconv_f322s16, int16_t, float)
HOSTCORE_RAW_ROUNDINGS(vconv_f322s64, int64_t, float)
HOSTCORE_RAW_ROUNDINGS(vconv_bf162s32, int32_t, bfloat16_t)
HOSTCORE_RAW_ROUNDINGS(vconv_s162f16, half, int16_t)
HOSTCORE_RAW_ROUNDINGS(vconv_s322f32, float, int32_t)
HOSTCORE_RAW_ROUNDINGS(vconv_s642f32, float, int64_t)
// The same on scalars.
#define HOSTCORE_RAW_SCALAR_CAST(name, To, mode)                                \
  template <class Src = float>                                                  \
  To name(hostcore::detail::Scalar<Src> value, HOSTCORE_SITE) {                 \
    return AscendC::ScalarCast<Src, To, AscendC::RoundMode::mode>(value, site); \
  }
HOSTCORE_RAW_SCALAR_CAST(conv_f322s32r, int32_t, CAST_RINT)
HOSTCORE_RAW_SCALAR_CAST(conv_f322s32f, int32_t, CAST_FLOOR)
HOSTCORE_RAW_SCALAR_CAST(conv_f322s32c, int32_t, CAST_CEIL)
HOSTCORE_RAW_SCALAR_CAST(conv_f322s32a, int32_t, CAST_ROUND)
HOSTCORE_RAW_SCALAR_CAST(conv_f322f16o, half, CAST_ODD)
// With the scale of set_deqscale.
HOSTCORE_RAW_CAST(vconv_deq, half, int32_t, CAST_NONE)
template <class T>
void set_deqscale(T scale, HOSTCORE_SITE) {
  if (!std::is_same_v<T, half>) hostcore::detail::lack("set_deqscale but for a half", site);
  AscendC::SetDeqScale(scale, site);
}

template <class T>
void vshr(T* dst, const T* src, int64_t distance, HOSTCORE_UNARY_STRIDES, bool rounds = false,
          HOSTCORE_SITE) {
  AscendC::ShiftRight<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), distance,
                                AscendC::MASK_PLACEHOLDER, repeats,
                                {dstBlock, srcBlock, dstRepeat, srcRepeat}, rounds, site);
}

template <class T, class U>
void vaxpy(T* dst, const U* src, hostcore::detail::Scalar<U> scalar, HOSTCORE_UNARY_STRIDES,
           HOSTCORE_SITE) {
  AscendC::Axpy<T, U, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(U, src), scalar, HOSTCORE_UNARY_WALK);
}

template <class T, class U>
void vmla(T* dst, const U* src0, const U* src1, HOSTCORE_BINARY_STRIDES, HOSTCORE_SITE) {
  AscendC::MulAddDst<T, U, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(U, src0), HOSTCORE_UB(U, src1),
                                  HOSTCORE_BINARY_WALK);
}

// vcmpv writes its bits to UB, as vcmpvs does against a scalar, and vcmp to the CMPMASK register.
#define HOSTCORE_RAW_COMPARES(suffix, mode)                                                        \
  template <class T>                                                                               \
  void vcmpv_##suffix(uint8_t* dst, const T* src0, const T* src1, HOSTCORE_BINARY_STRIDES,         \
                      HOSTCORE_SITE) {                                                             \
    AscendC::Compare<T, uint8_t, false>(hostcore::detail::ub_tensor(dst, site),                    \
                                        HOSTCORE_UB(T, src0), HOSTCORE_UB(T, src1),                \
                                        AscendC::CMPMODE::mode, HOSTCORE_BINARY_WALK);             \
  }                                                                                                \
  template <class T>                                                                               \
  void vcmpvs_##suffix(uint8_t* dst, const T* src, hostcore::detail::Scalar<T> scalar,             \
                       HOSTCORE_UNARY_STRIDES, HOSTCORE_SITE) {                                    \
    AscendC::CompareScalar<T, uint8_t, false>(hostcore::detail::ub_tensor(dst, site),              \
                                              HOSTCORE_UB(T, src), scalar, AscendC::CMPMODE::mode, \
                                              HOSTCORE_UNARY_WALK);                                \
  }                                                                                                \
  template <class T>                                                                               \
  void vcmp_##suffix(const T* src0, const T* src1, HOSTCORE_BINARY_STRIDES, HOSTCORE_SITE) {       \
    if (repeats != 1) hostcore::detail::lack("vcmp with other than one repeat", site);             \
    AscendC::Compare<T, false>(HOSTCORE_UB(T, src0), HOSTCORE_UB(T, src1), AscendC::CMPMODE::mode, \
                               AscendC::MASK_PLACEHOLDER, HOSTCORE_BINARY_PARAMS, site);           \
  }
HOSTCORE_RAW_COMPARES(eq, EQ)
HOSTCORE_RAW_COMPARES(ne, NE)
HOSTCORE_RAW_COMPARES(lt, LT)
HOSTCORE_RAW_COMPARES(le, LE)
HOSTCORE_RAW_COMPARES(gt, GT)
HOSTCORE_RAW_COMPARES(ge, GE)

inline void set_cmpmask(const void* src, HOSTCORE_SITE) {
  AscendC::SetCmpMask(HOSTCORE_UB(uint8_t, src), site);
}
inline void get_cmpmask(void* dst, HOSTCORE_SITE) {
  AscendC::GetCmpMask(HOSTCORE_UB(uint8_t, dst), site);
}

// `mode` is a SELMODE. In the scalar's, src1 holds the bits.
template <class T>
void vsel(T* dst, const T* src0, const void* src1, HOSTCORE_BINARY_STRIDES, uint8_t mode = 0,
          HOSTCORE_SITE) {
  const auto to = HOSTCORE_UB(T, dst), first = HOSTCORE_UB(T, src0), second = HOSTCORE_UB(T, src1);
  const auto params = HOSTCORE_BINARY_PARAMS;
  if (mode == 1) return AscendC::Select<T, T>(to, second, first, repeats, params, site);
  if (mode == 2)
    return AscendC::Select<T, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE>(to, first, second, repeats,
                                                                         params, site);
  AscendC::Select<T, AscendC::SELMODE::VSEL_CMPMASK_SPR>(to, first, second, repeats, params, site);
}

template <class T>
void vcopy(T* dst, const T* src, uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock,
           uint16_t dstRepeat, uint16_t srcRepeat, HOSTCORE_SITE) {
  AscendC::Copy<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), AscendC::MASK_PLACEHOLDER,
                          repeats, {dstBlock, srcBlock, dstRepeat, srcRepeat}, site);
}

template <class T>
void vtranspose(T* dst, const T* src, HOSTCORE_SITE) {
  AscendC::Transpose(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), site);
}

template <class T>
void vbitsort(T* dst, const T* scores, const uint32_t* indices, uint8_t repeats, HOSTCORE_SITE) {
  AscendC::Sort32(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, scores),
                  hostcore::detail::ub_tensor(indices, site), repeats, site);
}

// It has no source, but takes a source's strides all the same.
template <class T>
void vector_dup(T* dst, hostcore::detail::Scalar<T> scalar, uint8_t repeats, uint16_t dstBlock,
                uint16_t /*srcBlock*/, uint8_t dstRepeat, uint8_t /*srcRepeat*/, HOSTCORE_SITE) {
  AscendC::Duplicate<T, false>(HOSTCORE_UB(T, dst), scalar, AscendC::MASK_PLACEHOLDER, repeats,
                               dstBlock, dstRepeat, site);
}

// The reductions' strides have the units of the API calls that they lie under.
#define HOSTCORE_REDUCE_STRIDES \
  uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat

#define HOSTCORE_RAW_REDUCE(name, Api)                                                       \
  template <class T>                                                                         \
  void name(T* dst, const T* src, HOSTCORE_REDUCE_STRIDES, HOSTCORE_SITE) {                  \
    AscendC::Api<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), repeats,                \
                           AscendC::MASK_PLACEHOLDER, dstRepeat, srcBlock, srcRepeat, site); \
  }
HOSTCORE_RAW_REDUCE(vcgadd, BlockReduceSum)
HOSTCORE_RAW_REDUCE(vcgmax, BlockReduceMax)
HOSTCORE_RAW_REDUCE(vcgmin, BlockReduceMin)
HOSTCORE_RAW_REDUCE(vcpadd, PairReduceSum)

template <class T>
void vcadd(T* dst, const T* src, HOSTCORE_REDUCE_STRIDES, bool toAccumulator = false,
           HOSTCORE_SITE) {
  if (toAccumulator) {
    hostcore::detail::fail(hostcore::FaultId::NotImplemented, site,
                           "hostcore has no vcadd into the accumulator; ReduceSum sets it too");
  }
  AscendC::WholeReduceSum<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src),
                                    AscendC::MASK_PLACEHOLDER, repeats, dstRepeat, srcBlock,
                                    srcRepeat, site);
}

// Values as in ReduceOrder.
enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define HOSTCORE_RAW_EXTREME(name, Api)                                                         \
  template <class T>                                                                            \
  void name(T* dst, const T* src, HOSTCORE_REDUCE_STRIDES, Order_t order = VALUE_INDEX,         \
            HOSTCORE_SITE) {                                                                    \
    AscendC::Api<T, false>(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), AscendC::MASK_PLACEHOLDER, \
                           repeats, dstRepeat, srcBlock, srcRepeat,                             \
                           static_cast<AscendC::ReduceOrder>(order), site);                     \
  }
HOSTCORE_RAW_EXTREME(vcmax, WholeReduceMax)
HOSTCORE_RAW_EXTREME(vcmin, WholeReduceMin)
#undef HOSTCORE_RAW_EXTREME

namespace AscendC {

// Cast on pointers, in its count form or its repeat form.
template <class Dst, class Src>
void CastImpl(Dst* dst, const Src* src, RoundMode mode, uint32_t count, HOSTCORE_SITE) {
  Cast(HOSTCORE_UB(Dst, dst), HOSTCORE_UB(Src, src), mode, count, site);
}
template <class Dst, class Src, bool isSetMask = true>
void CastImpl(Dst* dst, const Src* src, RoundMode mode, hc::Mask mask, int64_t repeatTimes,
              const UnaryRepeatParams& params, HOSTCORE_SITE) {
  Cast<Dst, Src, isSetMask>(HOSTCORE_UB(Dst, dst), HOSTCORE_UB(Src, src), mode, mask, repeatTimes,
                            params, site);
}

}  // namespace AscendC

template <class T>
void vbrcb(T* dst, const T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats,
           HOSTCORE_SITE) {
  AscendC::Brcb(HOSTCORE_UB(T, dst), HOSTCORE_UB(T, src), repeats, {dstBlock, dstRepeat}, site);
}

#undef HOSTCORE_REDUCE_STRIDES
#undef HOSTCORE_RAW_REDUCE
#undef HOSTCORE_RAW_BINARY
#undef HOSTCORE_RAW_UNARY
#undef HOSTCORE_RAW_SCALAR
#undef HOSTCORE_RAW_CAST
#undef HOSTCORE_RAW_SCALAR_CAST
#undef HOSTCORE_RAW_ROUNDINGS
#undef HOSTCORE_RAW_COMPARES
#undef HOSTCORE_BINARY_STRIDES
#undef HOSTCORE_BINARY_PARAMS
#undef HOSTCORE_BINARY_WALK
#undef HOSTCORE_UNARY_STRIDES
#undef HOSTCORE_UNARY_WALK
#undef HOSTCORE_UB
