#pragma once

#include "ascendc_api/registers/types.h"

namespace AscendC::Reg {

enum class MaskPattern {
  ALL,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8,
  VL16,
  VL32,
  VL64,
  VL128,
  M3,
  M4,
  H,
  Q,
  ALLF = 15
};

}  // namespace AscendC::Reg

namespace hostcore::detail {

using AscendC::Reg::MaskReg;

template <class IsSet>
constexpr MaskReg mask_where(IsSet is_set) {
  MaskReg mask;
  for (uint32_t bit = 0; bit < kRegisterBytes; ++bit)
    mask.words[bit / 64] |= uint64_t{is_set(bit)} << bit % 64;
  return mask;
}

// The first `lanes` lanes, each `step` bits after the last.
HOSTCORE_APART constexpr ByteMask first_lanes_of(uint32_t lanes, uint32_t step) {
  const uint64_t every_lane = lane_bits(step);
  const uint64_t end = uint64_t{lanes} * step;
  const auto word = [&](uint32_t begin) -> uint64_t {
    if (end >= begin + 64) return every_lane;
    return end <= begin ? 0 : every_lane & ((1ULL << (end - begin)) - 1);
  };
  return {{word(0), word(64), word(128), word(192)}};
}

constexpr MaskReg mask_of(AscendC::Reg::MaskPattern pattern, uint32_t step) {
  using Pattern = AscendC::Reg::MaskPattern;
  if (pattern == Pattern::M3 || pattern == Pattern::M4) {
    const uint32_t period = (pattern == Pattern::M3 ? 3 : 4) * step;
    return mask_where([=](uint32_t bit) { return bit % period == 0; });
  }
  const uint32_t all = kRegisterBytes / step;
  const uint32_t lanes[] = {all, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, all / 2, all / 4, 0, 0};
  return {first_lanes_of(lanes[static_cast<int>(pattern)], step)};
}

template <class Combine>
void combine(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask, Combine with) {
  for (int i = 0; i < 4; ++i) dst.words[i] = with(a.words[i], b.words[i], mask.words[i]);
}

// Deals the 512 bits of a:b out to dst0:dst1, in groups of `step`. source(g) is group g's origin.
template <class Source>
void rearrange(MaskReg& dst0, MaskReg& dst1, MaskReg a, MaskReg b, uint32_t step, Source source) {
  const auto at = [&](uint32_t bit) {
    const uint32_t from = source(bit / step) * step + bit % step;
    return bit_of(from < kRegisterBytes ? a : b, from % kRegisterBytes);
  };
  dst0 = mask_where(at);
  dst1 = mask_where([&](uint32_t bit) { return at(bit + kRegisterBytes); });
}

}  // namespace hostcore::detail

namespace AscendC::Reg {

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
HOSTCORE_INLINE MaskReg CreateMask() {
  constexpr MaskReg kMask = hc::mask_of(pattern, sizeof(T) / trait.REG_NUM);
  return kMask;
}

// The first `left` lanes. Takes a register's worth from `left`.
template <class T, const RegTrait& trait = RegTraitNumOne>
HOSTCORE_INLINE MaskReg UpdateMask(uint32_t& left) {
  constexpr uint32_t kStep = sizeof(T) / trait.REG_NUM;
  constexpr uint32_t kLanes = hc::kRegisterBytes / kStep;
  if (left < kLanes) [[unlikely]]
    return {hc::quickly::copy_of(hc::first_lanes_of(std::exchange(left, 0), kStep))};
  left -= kLanes;
  return CreateMask<T, MaskPattern::ALL, trait>();
}

// What SetVectorMask has set.
template <class T>
MaskReg MoveMask(HOSTCORE_SITE) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes 16-bit and 32-bit types");
  return {hc::tensor_mask(sizeof(T), site)};
}

template <class T, int16_t offset, class...>
void MaskGenWithRegTensor(MaskReg& dst, hc::RegisterRef src) {
  static_assert(offset >= 0 && offset < 8 * int{sizeof(T)},
                "that part of the register does not exist");
  dst = {hc::mask_in_register(src, sizeof(T), offset)};
}

inline void MaskAnd(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  hc::combine(dst, a, b, mask, [](auto x, auto y, auto on) { return x & y & on; });
}
inline void MaskOr(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  hc::combine(dst, a, b, mask, [](auto x, auto y, auto on) { return (x | y) & on; });
}
inline void MaskXor(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  hc::combine(dst, a, b, mask, [](auto x, auto y, auto on) { return (x ^ y) & on; });
}
inline void MaskSel(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  hc::combine(dst, a, b, mask, [](auto x, auto y, auto on) { return (x & on) | (y & ~on); });
}
inline void MaskNot(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  MaskXor(dst, src, mask, mask);
}
inline void MaskMov(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  MaskAnd(dst, src, src, mask);
}
inline void MaskMov(MaskReg& dst, const MaskReg& src) { dst = src; }

template <HighLowPart part = HighLowPart::LOWEST>
void MaskPack(MaskReg& dst, MaskReg src) {
  dst = hc::mask_where([&](uint32_t bit) {
    return (bit >= 128) == (part == HighLowPart::HIGHEST) && hc::bit_of(src, bit % 128 * 2);
  });
}

template <HighLowPart part = HighLowPart::LOWEST>
void MaskUnPack(MaskReg& dst, MaskReg src) {
  dst = hc::mask_where([&](uint32_t bit) {
    return bit % 2 == 0 && hc::bit_of(src, bit / 2 + (part == HighLowPart::HIGHEST ? 128 : 0));
  });
}

template <class T>
void MaskInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& a, const MaskReg& b) {
  constexpr uint32_t kLanes = hc::kRegisterBytes / sizeof(T);
  hc::rearrange(dst0, dst1, a, b, sizeof(T), [](uint32_t i) { return i / 2 + i % 2 * kLanes; });
}

template <class T>
void MaskDeInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& a, const MaskReg& b) {
  constexpr uint32_t kLanes = hc::kRegisterBytes / sizeof(T);
  hc::rearrange(dst0, dst1, a, b, sizeof(T),
                [](uint32_t i) { return i % kLanes * 2 + i / kLanes; });
}

// The newer names, which are those of the calls on registers.
inline void And(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  MaskAnd(dst, a, b, mask);
}
inline void Or(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  MaskOr(dst, a, b, mask);
}
inline void Xor(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  MaskXor(dst, a, b, mask);
}
inline void Select(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
  MaskSel(dst, a, b, mask);
}
inline void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { MaskNot(dst, src, mask); }
inline void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { MaskMov(dst, src, mask); }
inline void Move(MaskReg& dst, const MaskReg& src) { dst = src; }
template <HighLowPart part = HighLowPart::LOWEST>
void Pack(MaskReg& dst, const MaskReg& src) {
  MaskPack<part>(dst, src);
}
template <HighLowPart part = HighLowPart::LOWEST>
void UnPack(MaskReg& dst, const MaskReg& src) {
  MaskUnPack<part>(dst, src);
}
template <class T>
void Interleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& a, const MaskReg& b) {
  MaskInterleave<T>(dst0, dst1, a, b);
}
template <class T>
void DeInterleave(MaskReg& dst0, MaskReg& dst1, const MaskReg& a, const MaskReg& b) {
  MaskDeInterleave<T>(dst0, dst1, a, b);
}

}  // namespace AscendC::Reg
