#pragma once

// The table of element-wise high-level calls. A row and a lane function are all that a new one
// takes: its LaneOp, its OpInfo, its loops, its overloads for kernels and the host's functions for
// its scratch are all made from the row.
//
//   ROW(name, form, loops, tensors of scratch, the other fields of its OpInfo)
//
// The form is one of the signatures in ascendc_api/high_level.h. The loops name a lane function,
// and how simd/math_table.cpp is to build loops from it. The scratch is what Get...MaxMinTmpSize
// asks for. Compiled kernels hold each row's number, so a new one goes at the end.
// clang-format off
#define HOSTCORE_MATH_CALLS(ROW)                                                                   \
  ROW(Floor, UNARY, exact<round_down_to_integer>, 1, .passes = {1, 0, 0, 0})                       \
  ROW(Round, UNARY, exact<round_ties_to_even>, 1, .passes = {1, 0, 0, 0})                          \
  ROW(Trunc, UNARY, exact<round_toward_zero>, 1, .passes = {1, 0, 0, 0})                           \
  ROW(Frac, UNARY, on_floats<fraction_of>, 1, .passes = {1, 1, 0, 0})                              \
  ROW(Sign, UNARY, exact<signum>, 1, .passes = {3, 3, 0, 0}, .scratch = Likely)                    \
  ROW(Sin, UNARY, on_floats<sin>, 1, .passes = {16, 12, 0, 0}, .scratch = Certain)                 \
  ROW(Cos, UNARY, on_floats<cos>, 1, .passes = {18, 12, 0, 0}, .scratch = Certain)                 \
  ROW(Tan, UNARY, on_floats<tan>, 1, .passes = {16, 14, 0, 1}, .scratch = Certain)                 \
  ROW(Asin, UNARY, on_floats<asin>, 1, .passes = {14, 14, 1, 0}, .scratch = Certain)               \
  ROW(Acos, UNARY, on_floats<acos>, 1, .passes = {16, 14, 1, 0}, .scratch = Certain)               \
  ROW(Atan, UNARY, on_floats<atan>, 1, .passes = {14, 16, 0, 2}, .scratch = Certain)               \
  ROW(Sinh, UNARY, on_floats<sinh>, 1, .passes = {3, 1, 1, 1}, .scratch = Certain)                 \
  ROW(Cosh, UNARY, on_floats<cosh>, 1, .passes = {3, 1, 1, 1}, .scratch = Certain)                 \
  ROW(Tanh, UNARY, on_floats<tanh>, 1, .passes = {5, 0, 1, 1}, .scratch = Certain)                 \
  ROW(Asinh, UNARY, on_floats<asinh>, 1, .passes = {6, 6, 2, 1}, .scratch = Certain)               \
  ROW(Acosh, UNARY, on_floats<acosh>, 1, .passes = {1, 2, 2, 0}, .scratch = Certain)               \
  ROW(Atanh, UNARY, on_floats<atanh>, 1, .passes = {4, 0, 1, 1}, .scratch = Certain)               \
  ROW(Erf, UNARY, on_floats<erf>, 1, .passes = {13, 11, 0, 1}, .scratch = Certain)                 \
  ROW(Erfc, UNARY, on_floats<erfc>, 1, .passes = {16, 14, 1, 1}, .scratch = Certain)               \
  ROW(Log, UNARY, on_floats<ln>, 0, .passes = {0, 0, 1, 0})                                        \
  ROW(Log2, UNARY, on_floats<log2>, 1, .passes = {1, 0, 1, 0})                                     \
  ROW(Log10, UNARY, on_floats<log10>, 0, .passes = {1, 0, 1, 0})                                   \
  ROW(Sigmoid, UNARY, hot<sigmoid>, 1, .passes = {3, 0, 1, 1}, .scratch = Certain)                 \
  ROW(Silu, UNARY, hot<silu>, 0, .passes = {2, 0, 1, 1}, .overlap = Overlap::Forbidden)            \
  ROW(Gelu, GELU, hot<gelu>, 1, .passes = {3, 3, 1, 1}, .scratch = Certain)                        \
  ROW(FasterGelu, GELU, on_floats<faster_gelu>, 1, .passes = {2, 0, 1, 1}, .scratch = Certain)     \
  ROW(FasterGeluV2, GELU, on_floats<faster_gelu_v2>, 1,                                            \
      .passes = {9, 3, 0, 1}, .scratch = Certain)                                                  \
  ROW(Fmod, BINARY, on_floats<fmod>, 1, .passes = {1, 2, 0, 1}, .scratch = Likely)                 \
  ROW(Xor, BINARY, bitwise<kXor>, 1, .passes = {1, 3, 0, 0}, .scratch = Likely)                    \
  ROW(GeGLU, BINARY, on_floats<times_gelu>, 1, .passes = {3, 4, 1, 1}, .scratch = Certain)         \
  ROW(ReGlu, BINARY, on_floats<times_relu>, 1, .passes = {1, 1, 0, 0})                             \
  ROW(Lgamma, UNARY, on_floats<log_gamma>, 1, .passes = {16, 14, 2, 1}, .scratch = Likely)         \
  ROW(Digamma, UNARY, on_floats<digamma>, 1, .passes = {16, 14, 1, 2}, .scratch = Likely)          \
  /* the end */
// clang-format on
