#include "tensors/element.h"

#include <bit>
#include <cmath>

#include "hostcore/half.h"

namespace hostcore::tools {

static_assert(std::endian::native == std::endian::little);

void store_bits(DType type, std::uint8_t* data, std::uint64_t index, std::uint64_t bits) {
  if (type == DType::Int4) {
    const unsigned shift = index % 2 * 4;
    data[index / 2] =
        static_cast<std::uint8_t>((data[index / 2] & ~(0xFU << shift)) | (bits & 0xF) << shift);
  } else {
    std::memcpy(data + bytes_of(type, index), &bits, bytes_of(type));
  }
}

double value_of(DType type, std::uint64_t bits) {
  switch (type) {
    case DType::Float16:
      return Half::from_bits(static_cast<std::uint16_t>(bits));
    case DType::BFloat16:
      return BFloat16::from_bits(static_cast<std::uint16_t>(bits));
    case DType::Float32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case DType::Float64:
      return std::bit_cast<double>(bits);
    default:
      return is_signed_integer(type) ? static_cast<double>(sign_extend(type, bits))
                                     : static_cast<double>(bits);
  }
}

std::uint64_t bits_nearest(DType type, double value) {
  switch (type) {
    case DType::Float16:
      return Half(value).bits();
    case DType::BFloat16:
      return BFloat16(value).bits();
    case DType::Float32:
      return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case DType::Float64:
      return std::bit_cast<std::uint64_t>(value);
    default:
      break;
  }
  const double whole = std::nearbyint(value);
  if (std::isnan(whole)) return 0;
  if (whole >= value_of(type, greatest_bits(type))) return greatest_bits(type);
  if (whole <= value_of(type, least_bits(type))) return least_bits(type);
  return whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) & all_bits(type)
                   : static_cast<std::uint64_t>(whole);
}

}  // namespace hostcore::tools
