#pragma once

#include <cstring>

#include "base/raise.h"
#include "hostcore/detail/registers.h"
#include "machine/core.h"

// What the register instructions share: a register's lanes, masks, and its undefined bytes.
namespace hostcore::registers {

using detail::ByteMask;
using detail::kEveryByte;
using detail::kRegisterBytes;
using detail::LaneRules;
using detail::RegisterRef;
using detail::RegisterScalar;

inline constexpr std::uint32_t kPairBytes = 2 * kRegisterBytes;

template <class T>
T* lanes_of(const RegisterRef& ref) {
  return reinterpret_cast<T*>(ref.header + 1);
}
inline std::uint32_t size_of(const RegisterRef& ref) { return ref.parts * kRegisterBytes; }
// The mask bits from one lane to the next. In a pair of registers a bit stands for two bytes.
inline std::uint32_t step_of(const RegisterRef& ref) { return ref.lane_bytes >> (ref.parts - 1); }
inline std::uint32_t count_of(const RegisterRef& ref) {
  return kRegisterBytes >> __builtin_ctz(step_of(ref));
}

inline DType part_type_of(const RegisterRef& complex) {
  return complex.lane_bytes == 4 ? DType::Float16 : DType::Float32;
}

inline void set_bits(ByteMask& mask, std::uint32_t first, std::uint32_t count, bool on) {
  const std::uint64_t bits = ((1ULL << count) - 1) << first % 64;
  mask.words[first / 64] = (mask.words[first / 64] & ~bits) | (on ? bits : 0);
}
inline ByteMask operator|(ByteMask a, const ByteMask& b) {
  for (int i = 0; i < 4; ++i) a.words[i] |= b.words[i];
  return a;
}
inline bool is_empty(const ByteMask& mask) {
  return (mask.words[0] | mask.words[1] | mask.words[2] | mask.words[3]) == 0;
}
inline bool is_undefined(const RegisterRef& ref, std::uint32_t lane) {
  return bit_of(ref.header->undefined, lane * step_of(ref));
}

// Every bit of the active lanes.
inline ByteMask whole_lanes(ByteMask mask, std::uint32_t step) {
  for (std::uint64_t& word : mask.words)
    word = (word & detail::lane_bits(step)) * ((1U << step) - 1);
  return mask;
}

// Calls visit(first lane, lanes) for each run of active lanes.
template <class Visit>
void for_each_active_run(const ByteMask& mask, std::uint32_t step, Visit visit) {
  for (std::uint32_t bit = 0; bit < kRegisterBytes; bit += step) {
    const std::uint32_t begin = bit;
    while (bit < kRegisterBytes && bit_of(mask, bit)) bit += step;
    if (bit != begin) visit(begin / step, (bit - begin) / step);
  }
}

// Between a mask and `size` bytes that are each 0 or 0xFF. A rearrangement that runs on such bytes
// in place of the data says where the mask's bits go.
void expand(const ByteMask& mask, std::uint8_t* bytes, std::uint32_t size);
ByteMask condense(const std::uint8_t* bytes, std::uint32_t size);

// Calls work(T{}) with the unsigned type of that many bytes.
template <class Work>
void with_width(std::uint32_t bytes, Work work) {
  if (bytes == 4) return work(std::uint32_t{});
  if (bytes == 2) return work(std::uint16_t{});
  if (bytes == 1) return work(std::uint8_t{});
  work(std::uint64_t{});
}

// The same, with the integer type itself.
template <class Work>
void with_integer(DType type, Work work) {
  with_width(bits_of(type) / 8, [&]<class Bits>(Bits) {
    if (type <= DType::Int64) return work(std::make_signed_t<Bits>{});
    work(Bits{});
  });
}

// Moves the bytes under `active` from `result` to dst, and zeroes the others unless it `merges`.
void blend(const RegisterRef& dst, const std::uint8_t* result, const ByteMask& undefined,
           const ByteMask& active, bool merges);

// Calls work(lanes) on dst's lanes or a copy of them, and keeps what it made of the active ones.
template <class Work>
void write_lanes(const RegisterRef& dst, const ByteMask& mask, bool merges,
                 const ByteMask& undefined, Work work) {
  if (has_every_lane(mask, step_of(dst))) [[likely]] {
    dst.header->undefined = undefined;
    return work(data_of(dst));
  }
  alignas(32) std::uint8_t result[kPairBytes];
  std::memcpy(result, data_of(dst), size_of(dst));
  work(result);
  blend(dst, result, undefined, whole_lanes(mask, step_of(dst)), merges);
}

// The scalar's bits in the register's type.
std::uint64_t bits_for(const RegisterRef& ref, RegisterScalar scalar);
void fill_with(const RegisterRef& like, std::uint8_t* lanes, std::uint64_t bits);

// Raises `unsupported` with "<api> takes no <type>".
[[noreturn, gnu::cold]] void refuse_type(const char* api, const RegisterRef& ref);
[[noreturn, gnu::cold]] void refuse_unlike(const char* api, const RegisterRef& a,
                                           const RegisterRef& b);
inline void require_alike(const char* api, const RegisterRef& a, const RegisterRef& b) {
  if (a.type != b.type || a.parts != b.parts) refuse_unlike(api, a, b);
}
inline void require_same_lanes(const char* api, const RegisterRef& a, const RegisterRef& b) {
  if (a.lane_bytes != b.lane_bytes || a.parts != b.parts) refuse_unlike(api, a, b);
}

}  // namespace hostcore::registers
