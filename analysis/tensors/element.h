#pragma once

#include <cstdint>
#include <cstring>

#include "base/convert.h"
#include "hostcore/dtype.h"

// One element at a time, for any dtype. An element's bits are the low bits of a 64-bit word.
namespace hostcore::tools {

inline std::uint64_t load_bits(DType type, const std::uint8_t* data, std::uint64_t index) {
  const auto load = [&]<class Word>(Word word) -> std::uint64_t {
    std::memcpy(&word, data + index * sizeof word, sizeof word);
    return word;
  };
  switch (bits_of(type)) {
    case 4:
      return data[index / 2] >> (index % 2 * 4) & 0xF;
    case 8:
      return data[index];
    case 16:
      return load(std::uint16_t{});
    case 32:
      return load(std::uint32_t{});
    default:
      return load(std::uint64_t{});
  }
}

void store_bits(DType type, std::uint8_t* data, std::uint64_t index, std::uint64_t bits);

constexpr std::uint64_t all_bits(DType type) { return ~std::uint64_t{0} >> (64 - bits_of(type)); }
constexpr std::uint64_t sign_bit(DType type) { return std::uint64_t{1} << (bits_of(type) - 1); }

// For floats.
constexpr std::uint32_t fraction_bits(DType type) {
  constexpr std::uint8_t kBits[] = {10, 23, 7, 52};
  return kBits[static_cast<int>(type)];
}
constexpr std::uint64_t infinity_bits(DType type) {
  return sign_bit(type) - (std::uint64_t{1} << fraction_bits(type));
}

// The bits of the greatest and of the least finite value.
constexpr std::uint64_t greatest_bits(DType type) {
  if (is_float(type)) return infinity_bits(type) - 1;
  if (type == DType::Bool) return 1;
  return is_signed_integer(type) ? sign_bit(type) - 1 : all_bits(type);
}
constexpr std::uint64_t least_bits(DType type) {
  if (is_float(type)) return sign_bit(type) | greatest_bits(type);
  return is_signed_integer(type) ? sign_bit(type) : 0;
}

// For signed integers.
constexpr std::int64_t sign_extend(DType type, std::uint64_t bits) {
  return static_cast<std::int64_t>((bits ^ sign_bit(type)) - sign_bit(type));
}

// Exact, but for integers beyond 2^53.
double value_of(DType type, std::uint64_t bits);

// Rounds to nearest even. Integers saturate, and NaN gives them 0.
std::uint64_t bits_nearest(DType type, double value);

}  // namespace hostcore::tools
