#pragma once

#include <cstdint>

#include "hostcore/detail/math_calls.h"

namespace hostcore::detail {

// Compiled kernels hold these numbers, so moving one needs a new kImageVersion.
#define HOSTCORE_NAME(Name, ...) Name,
enum class LaneOp : std::uint8_t {
  // In the order of Ascend C's RoundMode.
  CastNone,
  CastRint,
  CastFloor,
  CastCeil,
  CastRound,
  CastTrunc,
  CastOdd,
  Add,
  Sub,
  Mul,
  Div,
  Max,
  Min,
  And,
  Or,
  AddRelu,
  SubRelu,
  Adds,
  Muls,
  Maxs,
  Mins,
  LeakyRelu,
  ShiftLeft,
  ShiftRight,
  ShiftRightRounded,
  Exp,
  Ln,
  Sqrt,
  Rsqrt,
  Reciprocal,
  Abs,
  Relu,
  Not,
  MulAddDst,
  FusedMulAdd,
  FusedMulAddRelu,
  Axpy,
  MulCast,
  AddReluCast,
  SubReluCast,
  AddDeqRelu,
  Duplicate,
  Copy,
  // Copy's count form, which fewer chips have.
  CopyCount,
  // Ours: no API has it.
  Saturate,
  // The high-level calls, each one fused loop: first those with signatures of their own.
  Ceil,
  Swish,
  SwiGlu,
  Power,
  PowerOfScalar,
  PowerToScalar,
  ClampMax,
  ClampMin,
  AxpyInTwoSteps,
  HOSTCORE_MATH_CALLS(HOSTCORE_NAME) Count
};
#undef HOSTCORE_NAME

}  // namespace hostcore::detail
