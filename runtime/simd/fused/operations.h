#pragma once

#include <algorithm>

#include "hostcore/detail/lanewise.h"

// The element-wise operations that can be compiled together, besides the casts between floats.
// A row has the operation, its Fusion and its lane function, which lowering.cpp records.
#define HOSTCORE_FUSED_OPERATIONS(ROW)                             \
  ROW(Duplicate, Cheap, kScalar) /* of a scalar that is not NaN */ \
  ROW(Add, Cheap, kAdd)                                            \
  ROW(Sub, Cheap, kSub)                                            \
  ROW(Mul, Cheap, kMul)                                            \
  ROW(Div, Slow, kDiv)                                             \
  ROW(Max, Slow, kMax)                                             \
  ROW(Min, Slow, kMin)                                             \
  ROW(AddRelu, Cheap, kAddRelu)                                    \
  ROW(SubRelu, Cheap, kSubRelu)                                    \
  ROW(Adds, Cheap, kAdds)                                          \
  ROW(Muls, Cheap, kMuls)                                          \
  ROW(Maxs, Cheap, kMaxs)                                          \
  ROW(Mins, Cheap, kMins)                                          \
  ROW(ClampMin, Cheap, kMaxs)                                      \
  ROW(ClampMax, Cheap, kMins)                                      \
  ROW(LeakyRelu, Cheap, kLeakyRelu)                                \
  ROW(Exp, Slow, kExp)                                             \
  ROW(Ln, Slow, kLn)                                               \
  ROW(Sqrt, Slow, kSqrt)                                           \
  ROW(Abs, OnBits, kOfSource<magnitude_of>)                        \
  ROW(Relu, OnBits, kOfSource<relu<Floats>>)                       \
  ROW(MulAddDst, Cheap, kMulAddDst)                                \
  ROW(FusedMulAdd, Cheap, kFusedMulAdd)                            \
  ROW(FusedMulAddRelu, Cheap, kFusedMulAddRelu)                    \
  ROW(Axpy, Cheap, kAxpy)                                          \
  ROW(Sigmoid, Slow, kOfSource<sigmoid>)                           \
  ROW(Silu, Slow, kOfSource<silu>)                                 \
  ROW(Swish, Slow, kSwish)                                         \
  ROW(Gelu, Slow, kOfSource<gelu>)                                 \
  ROW(FasterGelu, Slow, kOfSource<faster_gelu>)                    \
  ROW(Tanh, Slow, kOfSource<tanh>)                                 \
  ROW(Erf, Slow, kOfSource<erf>)

namespace hostcore::simd {

enum class Fusion : std::uint8_t {
  Cheap,  // doing it again costs less than storing its result
  // Cheap, but its own loop hands on a NaN's bits, so its source must be a fused result.
  OnBits,
  Slow,
  None,
};

constexpr Fusion fusion_of(detail::LaneKey key) {
  using detail::LaneOp;
  const DType dst = key.dst();
  const DType src = key.src();
  if (key.op() == LaneOp::CastNone || key.op() == LaneOp::CastRint)
    return dst != src && std::max(dst, src) <= DType::BFloat16 ? Fusion::Cheap : Fusion::None;
  if (std::max(dst, src) > DType::Float32) return Fusion::None;
#define HOSTCORE_KIND(Name, Kind, ...) \
  if (key.op() == LaneOp::Name) return Fusion::Kind;
  HOSTCORE_FUSED_OPERATIONS(HOSTCORE_KIND)
#undef HOSTCORE_KIND
  return Fusion::None;
}

}  // namespace hostcore::simd
