#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/dtype.h"

// Conversions of one value between any two element types, for the pairs that have no vector loop.
// A value travels as its bits, zero-extended.
namespace hostcore {

// In the order of Ascend C's RoundMode. Hybrid is only for convert, to hifloat8.
enum class Rounding : std::uint8_t { None, Even, Floor, Ceil, Away, Trunc, Odd, Hybrid };

// With `saturates`, a value out of range becomes the nearest finite one and NaN becomes 0. Without,
// an integer wraps, and a float becomes infinite, or NaN in a format that has no infinity.
std::uint64_t convert(std::uint64_t bits, DType from, DType to, Rounding rounding = Rounding::None,
                      bool saturates = false);

// The same for `count` dense values. Those of a 4-bit type lie two to a byte. With `keeps_nan`, a
// NaN is not saturated.
void convert_lanes(std::uint8_t* out, const std::uint8_t* in, std::size_t count, DType from,
                   DType to, Rounding rounding, bool saturates, bool keeps_nan = false);

// Exact, but for 64-bit integers, which are rounded to odd so that a later rounding is right.
double to_double(std::uint64_t bits, DType type);

std::uint64_t from_double(double value, DType type, Rounding rounding = Rounding::None,
                          bool saturates = false);

constexpr bool is_signed_integer(DType type) { return type >= DType::Int4 && type <= DType::Int64; }

constexpr bool is_integer(DType type) { return type >= DType::Int4 && type <= DType::Bool; }

}  // namespace hostcore
