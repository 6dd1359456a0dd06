#include "base/convert.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "hostcore/small_floats.h"

namespace hostcore {
namespace {

// A binary format with a sign bit on top, and subnormals below its least exponent.
struct Format {
  int fraction_bits;
  int least_exponent;
  std::uint32_t largest;   // the code of the largest finite value
  std::uint32_t infinity;  // what overflow gives
  std::uint32_t nan;
};

Format format_of(DType type) {
  switch (type) {
    case DType::Float16:
      return {10, -14, 0x7BFF, 0x7C00, 0x7E00};
    case DType::BFloat16:
      return {7, -126, 0x7F7F, 0x7F80, 0x7FC0};
    case DType::Float8E4M3:
      return {3, -6, 0x7E, 0x7F, 0x7F};
    case DType::Float8E5M2:
      return {2, -14, 0x7B, 0x7C, 0x7E};
    case DType::Float4E2M1:
      return {1, 0, 7, 7, 0};
    case DType::Float4E1M2:
      return {2, 0, 7, 7, 0};
    default:
      return {23, -126, 0x7F7FFFFF, 0x7F800000, 0x7FC00000};
  }
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

int exponent_of(double magnitude) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023;
}

// Whether every inexact value of this sign moves toward zero.
bool rounds_inward(Rounding rounding, bool negative) {
  return rounding == Rounding::Trunc || rounding == (negative ? Rounding::Ceil : Rounding::Floor);
}

double round_magnitude(double magnitude, Rounding rounding, bool negative) {
  if (magnitude >= 0x1p52) return magnitude;
  const auto whole = static_cast<std::int64_t>(magnitude);
  const double rest = magnitude - static_cast<double>(whole);
  bool up = rest != 0 && !rounds_inward(rounding, negative);
  if (rounding <= Rounding::Even) up = rest > 0.5 || (rest == 0.5 && whole % 2 == 1);
  if (rounding == Rounding::Away) up = rest >= 0.5;
  if (rounding == Rounding::Odd) up = rest != 0 && whole % 2 == 0;
  return static_cast<double>(whole + (up ? 1 : 0));
}

double decode(std::uint32_t code, DType type) {
  const Format format = format_of(type);
  const std::uint32_t sign = 1U << (bits_of(type) - 1);
  const std::uint32_t magnitude = code & (sign - 1);
  const auto field = static_cast<int>(magnitude >> format.fraction_bits);
  const int steps = std::max(field - 1, 0);
  double value = (magnitude - (steps << format.fraction_bits)) *
                 power_of_two(format.least_exponent + steps - format.fraction_bits);
  if (magnitude > format.largest)
    value = magnitude == format.infinity && magnitude != format.nan ? INFINITY : NAN;
  return (code & sign) != 0 ? -value : value;
}

std::uint64_t encode(double value, DType type, Rounding rounding, bool saturates) {
  const Format format = format_of(type);
  if (std::isnan(value)) return saturates ? 0 : format.nan;
  const bool negative = std::signbit(value);
  const std::uint64_t sign = std::uint64_t{negative} << (bits_of(type) - 1);
  if (std::isinf(value)) return sign | (saturates ? format.largest : format.infinity);
  const int exponent = std::max(exponent_of(std::abs(value)), format.least_exponent);
  const double significand = round_magnitude(
      std::ldexp(std::abs(value), format.fraction_bits - exponent), rounding, negative);
  const std::uint64_t code =
      (static_cast<std::uint64_t>(exponent - format.least_exponent) << format.fraction_bits) +
      static_cast<std::uint64_t>(significand);
  if (code <= format.largest) return sign | code;
  const bool stays_finite =
      saturates || rounding == Rounding::Odd || rounds_inward(rounding, negative);
  return sign | (stays_finite ? format.largest : format.infinity);
}

// hifloat8 tapers: a prefix says how many bits the exponent has, and the fraction gets the rest.
constexpr std::uint32_t kHiFloatNan = 0x80;
constexpr std::uint32_t kHiFloatInfinity = 0x6F;
constexpr std::uint32_t kHiFloatLargest = 0x6E;

int hifloat_fraction_bits(int exponent) {
  const int size = std::abs(exponent);
  return size > 15 ? 0 : size > 7 ? 1 : size > 3 ? 2 : 3;
}

double decode_hifloat(std::uint32_t code) {
  if (code == kHiFloatNan) return NAN;
  const double sign = (code & 0x80) != 0 ? -1 : 1;
  code &= 0x7F;
  if (code == kHiFloatInfinity) return sign * INFINITY;
  if (code < 8) return code == 0 ? 0 : sign * power_of_two(static_cast<int>(code) - 23);
  const int exponent_bits = static_cast<int>(code >= 0x20 ? code / 0x20 + 1 : code / 0x10);
  const int fraction_bits = std::min(3, 5 - exponent_bits);
  int exponent = 0;
  if (exponent_bits != 0) {
    // The field is a sign, and then the magnitude without its leading 1.
    const int top = 1 << (exponent_bits - 1);
    const auto field = static_cast<int>(code >> fraction_bits) & (2 * top - 1);
    exponent = field >= top ? -field : field + top;
  }
  const std::uint32_t one = 1U << fraction_bits;
  return sign * (one + code % one) * power_of_two(exponent - fraction_bits);
}

std::uint64_t encode_hifloat(double value, Rounding rounding, bool saturates) {
  static const auto by_value = [] {
    std::array<std::pair<double, std::uint32_t>, 128> codes;
    for (std::uint32_t code = 0; code < 128; ++code) codes[code] = {decode_hifloat(code), code};
    std::ranges::sort(codes);
    return codes;
  }();
  if (std::isnan(value)) return saturates ? 0 : kHiFloatNan;
  const bool negative = std::signbit(value);
  double magnitude = std::abs(value);
  if (std::isfinite(value)) {
    const int exponent = std::max(exponent_of(magnitude), -22);
    const double quantum = power_of_two(exponent - hifloat_fraction_bits(exponent));
    magnitude = round_magnitude(magnitude / quantum, rounding, negative) * quantum;
    saturates |= rounds_inward(rounding, negative);
  }
  std::uint32_t code = std::ranges::lower_bound(by_value, std::pair(magnitude, 0U))->second;
  if (code == kHiFloatInfinity && saturates) code = kHiFloatLargest;
  return negative && code != 0 ? code | 0x80 : code;
}

// The rule published with hifloat8. Near 1 it rounds to nearest. Elsewhere it rounds up if the
// leading bits that it drops reach a threshold, which it takes from the source's last bits.
Rounding hybrid_rounding(std::uint64_t bits, DType from) {
  const double value = to_double(bits, from);
  const double magnitude = std::abs(value);
  const int exponent = std::max(exponent_of(magnitude), -22);
  if (std::abs(exponent) < 4 || !(magnitude < 40960)) return Rounding::Away;
  const double dropped =
      std::fmod(magnitude / power_of_two(exponent - hifloat_fraction_bits(exponent)), 1);
  const double threshold = from == DType::Float32 ? static_cast<double>(bits % 0x4000) / 0x4000
                           : bits % 2 == 0        ? 0.25
                                                  : 0.75;
  return dropped < threshold ? Rounding::Trunc : value < 0 ? Rounding::Floor : Rounding::Ceil;
}

// e8m0 is an exponent alone, so the sign is dropped and zero becomes the least power.
std::uint64_t encode_exponent(double value, Rounding rounding, bool saturates) {
  if (std::isnan(value)) return saturates ? 0 : 0xFF;
  const double magnitude = std::clamp(std::abs(value), 0x1p-127, 0x1p128);
  const int exponent = exponent_of(magnitude);
  const bool up = round_magnitude(magnitude / power_of_two(exponent), rounding, false) == 2;
  return std::min(exponent + 127 + (up ? 1 : 0), saturates ? 0xFE : 0xFF);
}

__extension__ using Wide = __int128;

Wide integer_of(std::uint64_t bits, DType type) {
  const std::uint32_t spare = 64 - bits_of(type);
  if (is_signed_integer(type)) return static_cast<std::int64_t>(bits << spare) >> spare;
  return bits << spare >> spare;
}

std::uint64_t fit_integer(Wide value, DType type, bool saturates) {
  const Wide size = Wide{1} << bits_of(type);
  const Wide least = is_signed_integer(type) ? -size / 2 : 0;
  if (saturates) value = std::clamp(value, least, least + size - 1);
  return static_cast<std::uint64_t>(value & (size - 1));
}

}  // namespace

double to_double(std::uint64_t bits, DType type) {
  if (is_integer(type)) {
    const Wide value = integer_of(bits, type);
    auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
    if (magnitude >> 53 != 0 && (magnitude & 0x7FF) != 0)
      magnitude = (magnitude & ~0x7FFULL) | 0x800;
    return value < 0 ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
  }
  const auto code = static_cast<std::uint32_t>(bits);
  if (type == DType::Float64) return std::bit_cast<double>(bits);
  if (type == DType::HiFloat8) return decode_hifloat(code);
  if (type == DType::Float8E8M0)
    return code == 0xFF ? NAN : power_of_two(static_cast<int>(code) - 127);
  return decode(code, type);
}

std::uint64_t from_double(double value, DType type, Rounding rounding, bool saturates) {
  if (is_integer(type)) {
    if (std::isnan(value)) return 0;
    // From 2^120 on, every double is a multiple of 2^64, so the limit changes no result.
    const auto magnitude = static_cast<Wide>(
        round_magnitude(std::min(std::abs(value), 0x1p120), rounding, std::signbit(value)));
    return fit_integer(value < 0 ? -magnitude : magnitude, type, saturates || std::isinf(value));
  }
  if (type == DType::Float64) return std::bit_cast<std::uint64_t>(value);
  if (type == DType::HiFloat8) return encode_hifloat(value, rounding, saturates);
  if (type == DType::Float8E8M0) return encode_exponent(value, rounding, saturates);
  return encode(value, type, rounding, saturates);
}

std::uint64_t convert(std::uint64_t bits, DType from, DType to, Rounding rounding, bool saturates) {
  if (is_integer(from) && is_integer(to)) return fit_integer(integer_of(bits, from), to, saturates);
  if (rounding == Rounding::Hybrid) rounding = hybrid_rounding(bits, from);
  return from_double(to_double(bits, from), to, rounding, saturates);
}

void convert_lanes(std::uint8_t* out, const std::uint8_t* in, std::size_t count, DType from,
                   DType to, Rounding rounding, bool saturates, bool keeps_nan) {
  const std::uint32_t in_bytes = bits_of(from) / 8;
  const std::uint32_t out_bytes = bits_of(to) / 8;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t shift = i % 2 * 4;
    std::uint64_t bits = in_bytes == 0 ? in[i / 2] >> shift & 0xF : 0;
    std::memcpy(&bits, in + i * in_bytes, in_bytes);
    bits = convert(bits, from, to, rounding,
                   saturates && !(keeps_nan && std::isnan(to_double(bits, from))));
    std::memcpy(out + i * out_bytes, &bits, out_bytes);
    if (out_bytes == 0)
      out[i / 2] = static_cast<std::uint8_t>((out[i / 2] & 0xF0 >> shift) | bits << shift);
  }
}

float value_of_code(DType type, std::uint8_t code) {
  return static_cast<float>(to_double(code, type));
}

}  // namespace hostcore
