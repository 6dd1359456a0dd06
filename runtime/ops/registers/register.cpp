#include "ops/registers/register.h"

#include <algorithm>
#include <cmath>

#include "base/convert.h"
#include "hostcore/detail/register_vectors.h"

namespace hostcore::registers {

void expand(const ByteMask& mask, std::uint8_t* bytes, std::uint32_t size) {
  if (size == kPairBytes) {
    for (std::uint32_t i = 0; i < size; ++i) bytes[i] = bit_of(mask, i / 2) ? 0xFF : 0;
    return;
  }
  const auto* groups = reinterpret_cast<const std::uint8_t*>(mask.words);
  for (std::uint32_t i = 0; i < kRegisterBytes / 8; ++i) {
    // Byte k of the product keeps bit k; the sum carries each such bit to the top of its byte.
    const std::uint64_t apart = groups[i] * 0x0101010101010101ULL & 0x8040201008040201ULL;
    const std::uint64_t eight =
        ((apart + 0x7F7F7F7F7F7F7F7FULL) >> 7 & 0x0101010101010101ULL) * 0xFF;
    std::memcpy(bytes + 8 * i, &eight, 8);
  }
}

ByteMask condense(const std::uint8_t* bytes, std::uint32_t size) {
  ByteMask mask;
  const std::uint32_t each = size / kRegisterBytes;
  for (std::uint32_t bit = 0; bit < kRegisterBytes; ++bit)
    mask.words[bit / 64] |= std::uint64_t{bytes[bit * each] != 0} << bit % 64;
  return mask;
}

void blend(const RegisterRef& dst, const std::uint8_t* result, const ByteMask& undefined,
           const ByteMask& active, bool merges) {
  alignas(32) std::uint8_t on[kPairBytes];
  expand(active, on, size_of(dst));
  const std::uint64_t kept = merges ? ~0ULL : 0;
  const auto* from = reinterpret_cast<const std::uint64_t*>(result);
  const auto* picks = reinterpret_cast<const std::uint64_t*>(on);
  auto* to = lanes_of<std::uint64_t>(dst);
  for (std::uint32_t i = 0; i < size_of(dst) / 8; ++i)
    to[i] = (from[i] & picks[i]) | (to[i] & ~picks[i] & kept);
  for (int i = 0; i < 4; ++i) {
    std::uint64_t& word = dst.header->undefined.words[i];
    word = (undefined.words[i] & active.words[i]) | (word & ~active.words[i] & kept);
  }
}

std::uint64_t bits_for(const RegisterRef& ref, RegisterScalar scalar) {
  if (scalar.type == ref.type) return scalar.bits;
  if (scalar.type == DType::Opaque) refuse_type("a call with a complex scalar", ref);
  if (ref.is_complex) return convert(scalar.bits, scalar.type, part_type_of(ref));
  // As a C++ conversion does it.
  return convert(scalar.bits, scalar.type, ref.type,
                 is_integer(ref.type) ? Rounding::Trunc : Rounding::Even,
                 is_integer(ref.type) && !is_integer(scalar.type));
}

void fill_with(const RegisterRef& like, std::uint8_t* lanes, std::uint64_t bits) {
  with_width(like.lane_bytes, [&]<class T>(T) {
    for (std::uint32_t part = 0; part < like.parts; ++part) {
      std::fill_n(reinterpret_cast<T*>(lanes + part * kRegisterBytes), kRegisterBytes / sizeof(T),
                  static_cast<T>(bits));
    }
  });
}

void refuse_type(const char* api, const RegisterRef& ref) {
  if (ref.type == DType::Opaque)
    raise(
        FaultId::NotImplemented, ref.site,
        message("hostcore has no {} for {}", api, ref.is_complex ? "complex numbers" : "structs"));
  raise(FaultId::Unsupported, ref.site,
        message("{} takes no register of {}", api, name_of(ref.type)));
}

void refuse_unlike(const char* api, const RegisterRef& a, const RegisterRef& b) {
  raise(FaultId::Unsupported, a.site,
        message("{} cannot take a register of {} x {} with one of {} x {}", api, count_of(a),
                name_of(a.type), count_of(b), name_of(b.type)),
        {"Cast one of them, or reinterpret it as (RegTensor<T>&)"});
}

}  // namespace hostcore::registers

namespace hostcore::detail {

using namespace registers;
using Form = RegisterHeader::Form;

void settle_form(RegisterStorage& storage) {
  const Form form = std::exchange(storage.header.form, Form::Exact);
  if (form == Form::Unwritten) {
    const Core* core = Core::current_or_null();
    if (core != nullptr && core->observed()) storage.header.undefined = kEveryByte;
  } else if (form == Form::Packed) {
    vectors::spread<2, 2, 0>(vectors::at(storage.lanes), vectors::at(storage.lanes));
  } else if (form == Form::AnyNans) {
    auto* lanes = reinterpret_cast<float*>(storage.lanes);
    for (std::uint32_t i = 0; i < kRegisterBytes / 4; ++i)
      lanes[i] = std::isnan(lanes[i]) ? NAN : lanes[i];
  }
}

// The whole lanes lie over the second register's header.
void JoinedPair::join(RegisterStorage* pair, std::uint32_t lane_bytes) {
  if (pair->header.form == Form::Joined) return;
  pair_ = pair;
  lane_bytes_ = lane_bytes;
  settle_form(pair[0]);
  settle_form(pair[1]);
  const RegisterStorage halves[] = {pair[0], pair[1]};
  pair->header.undefined = halves[0].header.undefined | halves[1].header.undefined;
  pair->header.form = Form::Joined;
  with_width(lane_bytes / 2, [&]<class T>(T) {
    auto* whole = reinterpret_cast<T*>(&pair->header + 1);
    for (std::uint32_t i = 0; i < kPairBytes / sizeof(T); ++i)
      whole[i] = reinterpret_cast<const T*>(halves[i % 2].lanes)[i / 2];
  });
}

JoinedPair::~JoinedPair() {
  if (pair_ == nullptr) return;
  alignas(32) std::uint8_t whole[kPairBytes];
  std::memcpy(whole, &pair_->header + 1, kPairBytes);
  pair_->header.form = Form::Exact;
  pair_[1].header = pair_->header;
  with_width(lane_bytes_ / 2, [&]<class T>(T) {
    for (std::uint32_t i = 0; i < kPairBytes / sizeof(T); ++i)
      reinterpret_cast<T*>(pair_[i % 2].lanes)[i / 2] = reinterpret_cast<const T*>(whole)[i];
  });
}

}  // namespace hostcore::detail
