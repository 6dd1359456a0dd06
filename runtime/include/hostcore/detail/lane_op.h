#pragma once

#include <cstdint>

namespace hostcore::detail {

// Compiled kernels hold these numbers, so new ones go at the end.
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
  // Ours: no basic API has them.
  Saturate,
  Ceil,
  Count = 96
};

}  // namespace hostcore::detail
