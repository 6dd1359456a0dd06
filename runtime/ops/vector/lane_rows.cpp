#include <iterator>

#include "ops/op_table.h"

// The rows of the element-wise operations. The tables in simd/ give each its loops, and with them
// its types and chips.
namespace hostcore {
namespace {

using detail::LaneOp;
using enum LaneOp;
using enum ScratchUse;

struct LaneRow {
  LaneOp op;
  OpInfo info;
};

constexpr LaneRow kRows[] = {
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
    {CopyCount, {.name = "Copy"}},
    {Saturate, {.name = "Saturate"}},
    {Ceil, {.name = "Ceil"}},
    {Swish, {.name = "Swish", .passes = {2, 0, 1, 1}, .overlap = Overlap::Forbidden}},
    {SwiGlu, {.name = "SwiGLU", .passes = {2, 1, 1, 1}}},
    {Power, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = Certain}},
    {PowerOfScalar, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = Certain}},
    {PowerToScalar, {.name = "Power", .passes = {8, 10, 2, 0}, .scratch = Certain}},
    {ClampMax, {.name = "ClampMax", .passes = {1, 1, 0, 0}, .scratch = Likely}},
    {ClampMin, {.name = "ClampMin", .passes = {1, 1, 0, 0}, .scratch = Likely}},
    {AxpyInTwoSteps, {.name = "Axpy", .cost = Cost::Two}},
#define HOSTCORE_ROW(Name, form, loops, tensors, ...) {Name, {.name = #Name, __VA_ARGS__}},
    HOSTCORE_MATH_CALLS(HOSTCORE_ROW)
#undef HOSTCORE_ROW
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
