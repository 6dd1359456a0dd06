#include "ops/registers/function.h"

// The instructions on 32-bit lanes that arithmetic on wider integers is built from.
namespace hostcore {

using namespace registers;

namespace {

constexpr std::uint32_t kWords = kRegisterBytes / 4;

void begin_on_words(const char* api, const RegisterRef& dst, const RegisterRef& a,
                    const RegisterRef& b) {
  begin_instruction(api, dst);
  if (dst.type != DType::Int32 && dst.type != DType::UInt32) refuse_type(api, dst);
  require_alike(api, dst, a);
  require_alike(api, dst, b);
}

void write_words(const RegisterRef& dst, const std::uint32_t* words, const ByteMask& undefined,
                 const ByteMask& mask) {
  blend(dst, reinterpret_cast<const std::uint8_t*>(words), undefined, whole_lanes(mask, 4), false);
}

}  // namespace

void detail::add_with_carry(bool subtracts, ByteMask& carry, const RegisterRef& dst,
                            const RegisterRef& a, const RegisterRef& b, const ByteMask* carry_in,
                            const ByteMask& mask) {
  begin_on_words(subtracts ? "SubC" : "AddC", dst, a, b);
  if (subtracts) rests_on_guess(dst.site, "a register Sub's carry is 1 where nothing was borrowed");
  std::uint32_t sums[kWords];
  ByteMask carries;
  for (std::uint32_t i = 0; i < kWords; ++i) {
    const std::uint32_t right = lanes_of<std::uint32_t>(b)[i];
    const std::uint64_t sum = std::uint64_t{lanes_of<std::uint32_t>(a)[i]} +
                              (subtracts ? ~right : right) +
                              (carry_in != nullptr ? bit_of(*carry_in, 4 * i) : subtracts);
    sums[i] = static_cast<std::uint32_t>(sum);
    set_bits(carries, 4 * i, 1, sum >> 32 != 0 && bit_of(mask, 4 * i));
  }
  write_words(dst, sums, a.header->undefined | b.header->undefined, mask);
  carry = carries;
}

void detail::multiply_wide(const RegisterRef& low, const RegisterRef& high, const RegisterRef& a,
                           const RegisterRef& b, const ByteMask& mask) {
  begin_on_words("Mull", low, a, b);
  require_alike("Mull", low, high);
  const auto lane = [](const RegisterRef& ref, std::uint32_t i) -> std::uint64_t {
    if (ref.type == DType::Int32) return std::int64_t{lanes_of<std::int32_t>(ref)[i]};
    return lanes_of<std::uint32_t>(ref)[i];
  };
  std::uint32_t halves[2][kWords];
  for (std::uint32_t i = 0; i < kWords; ++i) {
    const std::uint64_t product = lane(a, i) * lane(b, i);
    halves[0][i] = static_cast<std::uint32_t>(product);
    halves[1][i] = static_cast<std::uint32_t>(product >> 32);
  }
  const ByteMask undefined = a.header->undefined | b.header->undefined;
  write_words(low, halves[0], undefined, mask);
  write_words(high, halves[1], undefined, mask);
}

}  // namespace hostcore
