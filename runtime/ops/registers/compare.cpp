#include "hostcore/detail/compare.h"
#include "base/convert.h"
#include "hostcore/detail/lacking.h"
#include "ops/registers/function.h"

// Comparisons, which make a mask, and the calls that fill a register from a scalar.
namespace hostcore {

using namespace registers;

namespace {

template <class T>
ByteMask compare_lanes(detail::Relation relation, const T* a, const T* b, std::uint32_t step) {
  // Which of less, equal, greater and unordered satisfy LT, GT, EQ, LE, GE and NE.
  constexpr std::uint32_t kSatisfied[] = {0b0001, 0b0100, 0b0010, 0b0011, 0b0110, 0b1101};
  const std::uint32_t wanted = kSatisfied[static_cast<int>(relation)];
  ByteMask result;
  for (std::uint32_t i = 0, bit = 0; bit < kRegisterBytes; ++i, bit += step) {
    const int outcome = 3 - 3 * (a[i] < b[i]) - 2 * (a[i] == b[i]) - (a[i] > b[i]);
    result.words[bit / 64] |= std::uint64_t{wanted >> outcome & 1} << bit % 64;
  }
  return result;
}

void compare(ByteMask& result, std::uint8_t relation, const RegisterRef& a, const std::uint8_t* b,
             const ByteMask& mask) {
  begin_instruction("Compare", a);
  ByteMask found;
  const auto as = [&]<class T>(T) {
    found = compare_lanes(static_cast<detail::Relation>(relation), lanes_of<T>(a),
                          reinterpret_cast<const T*>(b), step_of(a));
  };
  if (a.type == DType::Float32) {
    as(float{});
  } else if (a.type == DType::Float16) {
    as(Half{});
  } else if (a.type == DType::BFloat16) {
    as(BFloat16{});
  } else if (is_integer(a.type) && a.type != DType::Int4) {
    with_integer(a.type, as);
  } else {
    refuse_type("Compare", a);
  }
  for (int i = 0; i < 4; ++i) result.words[i] = found.words[i] & mask.words[i];
}

// From one bit for each lane.
ByteMask mask_of_bits(const void* bits, std::uint32_t lane_bytes) {
  ByteMask dense;
  std::memcpy(dense.words, bits, sizeof(ByteMask) / lane_bytes);
  ByteMask mask;
  for (std::uint32_t lane = 0; lane < kRegisterBytes / lane_bytes; ++lane)
    set_bits(mask, lane * lane_bytes, 1, bit_of(dense, lane));
  return mask;
}

}  // namespace

void detail::compare_registers(ByteMask& result, std::uint8_t relation, const RegisterRef& a,
                               const RegisterRef& b, const ByteMask& mask) {
  require_alike("Compare", a, b);
  compare(result, relation, a, data_of(b), mask);
}

void detail::compare_registers(ByteMask& result, std::uint8_t relation, const RegisterRef& a,
                               RegisterScalar b, const ByteMask& mask) {
  alignas(32) std::uint8_t repeated[kPairBytes];
  fill_with(a, repeated, bits_for(a, b));
  compare(result, relation, a, repeated, mask);
}

ByteMask detail::tensor_mask(std::uint32_t lane_bytes, Site site) {
  const Registers& registers = Core::current(site).registers;
  if (registers.counter_mode) lack("MoveMask in counter mode", site);
  return mask_of_bits(&registers.mask, lane_bytes);
}

ByteMask detail::mask_in_register(const RegisterRef& src, std::uint32_t lane_bytes,
                                  std::uint32_t run) {
  begin_instruction("MaskGenWithRegTensor", src);
  rests_on_guess(src.site, "MaskGenWithRegTensor takes a bit for each lane from a run of bytes");
  return mask_of_bits(data_of(src) + run * sizeof(ByteMask) / lane_bytes, lane_bytes);
}

void detail::count_active_lanes(const RegisterRef& dst, const ByteMask& mask) {
  begin_instruction("Unsqueeze", dst);
  if (!is_integer(dst.type)) refuse_type("Unsqueeze", dst);
  rests_on_guess(dst.site, "Unsqueeze counts the active lanes before each one");
  with_width(dst.lane_bytes, [&]<class T>(T count) {
    for (std::uint32_t i = 0; i < count_of(dst); count += bit_of(mask, i++ * step_of(dst)))
      lanes_of<T>(dst)[i] = count;
  });
  dst.header->undefined = {};
}

void detail::fill_register(const RegisterRef& dst, RegisterScalar value, const ByteMask& mask,
                           LaneRules rules) {
  begin_instruction("Duplicate", dst);
  const std::uint64_t bits = bits_for(dst, value);
  write_lanes(dst, mask, rules.merges, {}, [&](std::uint8_t* out) { fill_with(dst, out, bits); });
}

void detail::count_up(const RegisterRef& dst, RegisterScalar first, bool downward) {
  begin_instruction("Arange", dst);
  if (!is_integer(dst.type) && dst.type > DType::Float32) refuse_type("Arange", dst);
  if (downward) rests_on_guess(dst.site, "Arange in DECREASE_ORDER ends at its scalar");
  const std::uint64_t start = bits_for(dst, first);
  const std::uint32_t count = count_of(dst);
  with_width(dst.lane_bytes, [&]<class T>(T) {
    for (std::uint32_t i = 0; i < count; ++i) {
      lanes_of<T>(dst)[downward ? count - 1 - i : i] = static_cast<T>(
          is_integer(dst.type) ? start + i : from_double(to_double(start, dst.type) + i, dst.type));
    }
  });
  dst.header->undefined = {};
}

}  // namespace hostcore
