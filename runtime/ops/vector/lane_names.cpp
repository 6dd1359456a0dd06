#include "ops/vector/lane_names.h"

#include <iterator>

namespace hostcore {

const char* name_of(detail::LaneOp op) {
  static constexpr const char* kNames[] = {
      "Cast",         "Cast",     "Cast",        "Cast",        "Cast",        "Cast",
      "Cast",         "Add",      "Sub",         "Mul",         "Div",         "Max",
      "Min",          "And",      "Or",          "AddRelu",     "SubRelu",     "Adds",
      "Muls",         "Maxs",     "Mins",        "LeakyRelu",   "ShiftLeft",   "ShiftRight",
      "ShiftRight",   "Exp",      "Ln",          "Sqrt",        "Rsqrt",       "Reciprocal",
      "Abs",          "Relu",     "Not",         "MulAddDst",   "FusedMulAdd", "FusedMulAddRelu",
      "Axpy",         "MulCast",  "AddReluCast", "SubReluCast", "AddDeqRelu",  "Duplicate",
      "Copy",         "Saturate", "Ceil",        "Floor",       "Round",       "Trunc",
      "Frac",         "Sign",     "Sin",         "Cos",         "Tan",         "Asin",
      "Acos",         "Atan",     "Sinh",        "Cosh",        "Tanh",        "Asinh",
      "Acosh",        "Atanh",    "Erf",         "Erfc",        "Log",         "Log2",
      "Log10",        "Sigmoid",  "Silu",        "Swish",       "Gelu",        "FasterGelu",
      "FasterGeluV2", "SwiGLU",   "GeGLU",       "ReGlu",       "Power",       "Power",
      "Power",        "Fmod",     "Xor",         "ClampMax",    "ClampMin",    "Axpy",
      "Copy"};
  static_assert(std::size(kNames) == static_cast<int>(detail::LaneOp::CopyCount) + 1);
  return kNames[static_cast<int>(op)];
}

BasicPasses basic_passes_of(std::string_view name) {
  struct Row {
    std::string_view name;
    BasicPasses passes;
  };
  static constexpr Row kRows[] = {
      {"Floor", {1, 0, 0, 0}},        {"Round", {1, 0, 0, 0}},    {"Trunc", {1, 0, 0, 0}},
      {"Frac", {1, 1, 0, 0}},         {"Sign", {3, 3, 0, 0}},     {"Sin", {16, 12, 0, 0}},
      {"Cos", {18, 12, 0, 0}},        {"Tan", {16, 14, 0, 1}},    {"Asin", {14, 14, 1, 0}},
      {"Acos", {16, 14, 1, 0}},       {"Atan", {14, 16, 0, 2}},   {"Sinh", {3, 1, 1, 1}},
      {"Cosh", {3, 1, 1, 1}},         {"Tanh", {5, 0, 1, 1}},     {"Asinh", {6, 6, 2, 1}},
      {"Acosh", {1, 2, 2, 0}},        {"Atanh", {4, 0, 1, 1}},    {"Erf", {13, 11, 0, 1}},
      {"Erfc", {16, 14, 1, 1}},       {"Log", {0, 0, 1, 0}},      {"Log2", {1, 0, 1, 0}},
      {"Log10", {1, 0, 1, 0}},        {"Sigmoid", {3, 0, 1, 1}},  {"Silu", {2, 0, 1, 1}},
      {"Swish", {2, 0, 1, 1}},        {"Gelu", {3, 3, 1, 1}},     {"FasterGelu", {2, 0, 1, 1}},
      {"FasterGeluV2", {9, 3, 0, 1}}, {"SwiGLU", {2, 1, 1, 1}},   {"GeGLU", {3, 4, 1, 1}},
      {"ReGlu", {1, 1, 0, 0}},        {"Power", {8, 10, 2, 0}},   {"Fmod", {1, 2, 0, 1}},
      {"Xor", {1, 3, 0, 0}},          {"ClampMax", {1, 1, 0, 0}}, {"ClampMin", {1, 1, 0, 0}}};
  for (const Row& row : kRows) {
    if (row.name == name) return row.passes;
  }
  return {};
}

}  // namespace hostcore
