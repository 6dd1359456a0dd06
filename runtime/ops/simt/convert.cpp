#include "base/convert.h"

#include <cmath>

#include "hostcore/detail/simt.h"

namespace hostcore {

std::uint64_t detail::convert_bits(std::uint64_t bits, DType from, DType to, std::uint8_t rounding,
                                   bool saturates) {
  const auto mode = static_cast<Rounding>(rounding);
  if (from != to || !is_float(to)) return convert(bits, from, to, mode, saturates);
  // As the tensors' Cast does, it then rounds to a whole number.
  const double value = to_double(bits, from);
  if (mode == Rounding::None || !(std::abs(value) < 0x1p52)) return bits;
  const double whole = to_double(from_double(value, DType::Int64, mode), DType::Int64);
  return from_double(std::copysign(whole, value), to);
}

}  // namespace hostcore
