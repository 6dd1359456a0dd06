#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "hostcore/detail/lane_op.h"
#include "hostcore/half.h"

// Scalar models of the element types, in long double, which holds every value of them exactly.
namespace hostcore::testing {

using detail::LaneOp;
using Real = long double;
using Bytes = std::vector<std::uint8_t>;

inline std::uint64_t get_bits(const std::uint8_t* bytes, std::size_t bit, std::uint32_t width) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes + bit / 8, (width + 7) / 8);
  return width == 4 ? bits >> bit % 8 & 15 : bits;
}

inline bool is_unsigned(DType type) { return type >= DType::UInt8; }

inline Real value_of(DType type, std::uint64_t bits) {
  if (type == DType::Float16) return static_cast<float>(Half::from_bits(bits));
  if (type == DType::BFloat16) return static_cast<float>(BFloat16::from_bits(bits));
  if (type == DType::Float32) return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits));
  const std::uint32_t spare = 64 - bits_of(type);
  if (is_unsigned(type)) return bits << spare >> spare;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

inline Real round_whole(Real x, LaneOp mode) {
  if (mode == LaneOp::CastFloor) return std::floor(x);
  if (mode == LaneOp::CastCeil) return std::ceil(x);
  if (mode == LaneOp::CastRound) return std::round(x);
  if (mode == LaneOp::CastTrunc) return std::trunc(x);
  if (mode != LaneOp::CastOdd || x == std::trunc(x)) return std::rint(x);
  return std::fmod(std::floor(x), 2) == 0 ? std::ceil(x) : std::floor(x);
}

inline Real ulp_of(DType type, Real x) {
  const int fraction = type == DType::Float16 ? 10 : type == DType::BFloat16 ? 7 : 23;
  const int least = type == DType::Float16 ? -14 : -126;
  return std::ldexp(1.0L, std::max(x == 0 ? least : std::ilogb(x), least) - fraction);
}

// The value of `type` that x becomes. Integers saturate.
inline Real fit(DType type, Real x, LaneOp mode = LaneOp::CastRint) {
  if (!is_float(type)) {
    const Real span = std::ldexp(1.0L, static_cast<int>(bits_of(type)));
    const Real least = is_unsigned(type) ? 0 : -span / 2;
    return std::isnan(x) ? 0 : std::clamp(round_whole(x, mode), least, least + span - 1) + 0.0L;
  }
  if (!std::isfinite(x)) return x;
  const Real limit = type == DType::Float16 ? 0x1p16L : 0x1p128L;
  const Real rounded = round_whole(x / ulp_of(type, x), mode) * ulp_of(type, x);
  if (std::abs(rounded) < limit) return rounded;
  const bool held = mode == LaneOp::CastTrunc || mode == LaneOp::CastOdd ||
                    mode == (x > 0 ? LaneOp::CastFloor : LaneOp::CastCeil);
  return std::copysign(held ? limit - ulp_of(type, limit / 2) : HUGE_VALL, x);
}

inline Real wrap(DType type, Real x) { return value_of(type, static_cast<std::int64_t>(x)); }

}  // namespace hostcore::testing
