#include <iterator>

#include "ops/op_table.h"

// The rows of the element-wise operations. The tables in simd/ give each its loops, and with them
// its types and chips.
namespace hostcore {
namespace {

using detail::LaneOp;
using enum LaneOp;

struct Row {
  LaneOp op;
  OpInfo info;
};

constexpr Row kRows[] = {
    {CastNone, {.name = "Cast"}},
    {CastRint, {.name = "Cast"}},
    {CastFloor, {.name = "Cast"}},
    {CastCeil, {.name = "Cast"}},
    {CastRound, {.name = "Cast"}},
    {CastTrunc, {.name = "Cast"}},
    {CastOdd, {.name = "Cast"}},
    {Add, {.name = "Add", .may_accumulate = true}},
    {Sub, {.name = "Sub", .may_accumulate = true}},
    {Mul, {.name = "Mul", .can_mask = true, .may_accumulate = true}},
    {Div, {.name = "Div", .cost = Cost::Div}},
    {Max, {.name = "Max", .may_accumulate = true}},
    {Min, {.name = "Min", .may_accumulate = true}},
    {And, {.name = "And", .is_bitwise = true, .can_mask = true}},
    {Or, {.name = "Or", .is_bitwise = true}},
    {AddRelu, {.name = "AddRelu", .may_accumulate = true}},
    {SubRelu, {.name = "SubRelu", .may_accumulate = true}},
    {Adds, {.name = "Adds"}},
    {Muls, {.name = "Muls"}},
    {Maxs, {.name = "Maxs"}},
    {Mins, {.name = "Mins"}},
    {LeakyRelu, {.name = "LeakyRelu"}},
    {ShiftLeft, {.name = "ShiftLeft"}},
    {ShiftRight, {.name = "ShiftRight"}},
    {ShiftRightRounded, {.name = "ShiftRight"}},
    {Exp, {.name = "Exp", .cost = Cost::Exp}},
    {Ln, {.name = "Ln", .cost = Cost::Exp}},
    {Sqrt, {.name = "Sqrt", .cost = Cost::Exp}},
    {Rsqrt, {.name = "Rsqrt"}},
    {Reciprocal, {.name = "Reciprocal"}},
    {Abs, {.name = "Abs"}},
    {Relu, {.name = "Relu"}},
    {Not, {.name = "Not", .is_bitwise = true}},
    {MulAddDst, {.name = "MulAddDst", .cost = Cost::MultiplyAdd, .can_mask = true}},
    {FusedMulAdd, {.name = "FusedMulAdd", .cost = Cost::MultiplyAdd, .can_mask = true}},
    {FusedMulAddRelu, {.name = "FusedMulAddRelu", .cost = Cost::MultiplyAdd}},
    {Axpy, {.name = "Axpy", .cost = Cost::Two}},
    {MulCast, {.name = "MulCast"}},
    {AddReluCast, {.name = "AddReluCast"}},
    {SubReluCast, {.name = "SubReluCast"}},
    {AddDeqRelu, {.name = "AddDeqRelu"}},
    {Duplicate, {.name = "Duplicate"}},
    {Copy, {.name = "Copy"}},
    {Saturate, {.name = "Saturate"}},
    {Ceil, {.name = "Ceil"}},
    {Floor, {.name = "Floor", .passes = {1, 0, 0, 0}}},
    {Round, {.name = "Round", .passes = {1, 0, 0, 0}}},
    {Trunc, {.name = "Trunc", .passes = {1, 0, 0, 0}}},
    {Frac, {.name = "Frac", .passes = {1, 1, 0, 0}}},
    {Sign, {.name = "Sign", .passes = {3, 3, 0, 0}, .scratch = ScratchUse::Likely}},
    {Sin, {.name = "Sin", .passes = {16, 12, 0, 0}, .scratch = ScratchUse::Certain}},
    {Cos, {.name = "Cos", .passes = {18, 12, 0, 0}, .scratch = ScratchUse::Certain}},
    {Tan, {.name = "Tan", .passes = {16, 14, 0, 1}, .scratch = ScratchUse::Certain}},
    {Asin, {.name = "Asin", .passes = {14, 14, 1, 0}, .scratch = ScratchUse::Certain}},
    {Acos, {.name = "Acos", .passes = {16, 14, 1, 0}, .scratch = ScratchUse::Certain}},
    {Atan, {.name = "Atan", .passes = {14, 16, 0, 2}, .scratch = ScratchUse::Certain}},
    {Sinh, {.name = "Sinh", .passes = {3, 1, 1, 1}, .scratch = ScratchUse::Certain}},
    {Cosh, {.name = "Cosh", .passes = {3, 1, 1, 1}, .scratch = ScratchUse::Certain}},
    {Tanh, {.name = "Tanh", .passes = {5, 0, 1, 1}, .scratch = ScratchUse::Certain}},
    {Asinh, {.name = "Asinh", .passes = {6, 6, 2, 1}, .scratch = ScratchUse::Certain}},
    {Acosh, {.name = "Acosh", .passes = {1, 2, 2, 0}, .scratch = ScratchUse::Certain}},
    {Atanh, {.name = "Atanh", .passes = {4, 0, 1, 1}, .scratch = ScratchUse::Certain}},
    {Erf, {.name = "Erf", .passes = {13, 11, 0, 1}, .scratch = ScratchUse::Certain}},
    {Erfc, {.name = "Erfc", .passes = {16, 14, 1, 1}, .scratch = ScratchUse::Certain}},
    {Log, {.name = "Log", .passes = {0, 0, 1, 0}}},
    {Log2, {.name = "Log2", .passes = {1, 0, 1, 0}}},
    {Log10, {.name = "Log10", .passes = {1, 0, 1, 0}}},
    {Sigmoid, {.name = "Sigmoid", .passes = {3, 0, 1, 1}, .scratch = ScratchUse::Certain}},
    {Silu, {.name = "Silu", .passes = {2, 0, 1, 1}, .overlap = Overlap::Forbidden}},
    {Swish, {.name = "Swish", .passes = {2, 0, 1, 1}, .overlap = Overlap::Forbidden}},
    {Gelu, {.name = "Gelu", .passes = {3, 3, 1, 1}, .scratch = ScratchUse::Certain}},
    {FasterGelu, {.name = "FasterGelu", .passes = {2, 0, 1, 1}, .scratch = ScratchUse::Certain}},
    {FasterGeluV2,
     {.name = "FasterGeluV2", .passes = {9, 3, 0, 1}, .scratch = ScratchUse::Certain}},
    {SwiGlu, {.name = "SwiGLU", .passes = {2, 1, 1, 1}}},
    {GeGlu, {.name = "GeGLU", .passes = {3, 4, 1, 1}, .scratch = ScratchUse::Certain}},
    {ReGlu, {.name = "ReGlu", .passes = {1, 1, 0, 0}}},
    {Power, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = ScratchUse::Certain}},
    {PowerOfScalar, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = ScratchUse::Certain}},
    {PowerToScalar, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = ScratchUse::Certain}},
    {Fmod, {.name = "Fmod", .passes = {1, 2, 0, 1}, .scratch = ScratchUse::Likely}},
    {Xor, {.name = "Xor", .passes = {1, 3, 0, 0}, .scratch = ScratchUse::Likely}},
    {ClampMax, {.name = "ClampMax", .passes = {1, 1, 0, 0}, .scratch = ScratchUse::Likely}},
    {ClampMin, {.name = "ClampMin", .passes = {1, 1, 0, 0}, .scratch = ScratchUse::Likely}},
    {AxpyInTwoSteps, {.name = "Axpy", .cost = Cost::Two}},
    {CopyCount, {.name = "Copy"}},
};

constexpr bool has_every_op_in_order() {
  for (std::size_t i = 0; i < std::size(kRows); ++i) {
    if (kRows[i].op != static_cast<LaneOp>(i)) return false;
  }
  return std::size(kRows) == static_cast<std::size_t>(Count);
}
static_assert(has_every_op_in_order());

}  // namespace

const OpInfo& info_of(LaneOp op) { return kRows[static_cast<int>(op)].info; }

}  // namespace hostcore
