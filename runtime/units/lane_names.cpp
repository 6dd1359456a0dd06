#include "units/lane_names.h"

namespace hostcore {

const char* name_of(detail::LaneOp op) {
  constexpr const char* kNames[] = {
      "Cast",       "Cast",     "Cast",        "Cast",        "Cast",        "Cast",
      "Cast",       "Add",      "Sub",         "Mul",         "Div",         "Max",
      "Min",        "And",      "Or",          "AddRelu",     "SubRelu",     "Adds",
      "Muls",       "Maxs",     "Mins",        "LeakyRelu",   "ShiftLeft",   "ShiftRight",
      "ShiftRight", "Exp",      "Ln",          "Sqrt",        "Rsqrt",       "Reciprocal",
      "Abs",        "Relu",     "Not",         "MulAddDst",   "FusedMulAdd", "FusedMulAddRelu",
      "Axpy",       "MulCast",  "AddReluCast", "SubReluCast", "AddDeqRelu",  "Duplicate",
      "Copy",       "Saturate", "Ceil"};
  return kNames[static_cast<int>(op)];
}

}  // namespace hostcore
