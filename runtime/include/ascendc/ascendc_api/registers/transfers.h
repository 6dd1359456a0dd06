#pragma once

#include "ascendc_api/registers/types.h"
#include "hostcore/detail/lacking.h"

// Loads and stores between UB and registers.
namespace AscendC::Reg {

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

// Each with its Distribution: the kind, an element's bytes in UB, and how much wider a lane is.
// clang-format off
#define HOSTCORE_LOAD_DISTRIBUTIONS(X)                                                    \
  X(NORM, Plain, 0, 1) X(BLK, OneBlock, 8, 1)                                             \
  X(BRC_B8, OneElement, 1, 1) X(BRC_B16, OneElement, 2, 1) X(BRC_B32, OneElement, 4, 1)   \
  X(US_B8, EachTwice, 1, 1) X(US_B16, EachTwice, 2, 1)                                    \
  X(DS_B8, EveryOther, 1, 1) X(DS_B16, EveryOther, 2, 1)                                  \
  X(UNPACK_B8, Packed, 1, 2) X(UNPACK_B16, Packed, 2, 2) X(UNPACK_B32, Packed, 4, 2)      \
  X(UNPACK4_B8, Packed, 1, 4)                                                             \
  X(E2B_B16, ElementForEachBlock, 2, 1) X(E2B_B32, ElementForEachBlock, 4, 1)             \
  X(DINTLV_B8, Interleaved, 1, 1) X(DINTLV_B16, Interleaved, 2, 1)                        \
  X(DINTLV_B32, Interleaved, 4, 1)
#define HOSTCORE_STORE_DISTRIBUTIONS(X)                                                   \
  X(NORM, Plain, 0, 1)                                                                    \
  X(NORM_B8, Plain, 1, 1) X(NORM_B16, Plain, 2, 1) X(NORM_B32, Plain, 4, 1)               \
  X(FIRST_ELEMENT_B8, OneElement, 1, 1) X(FIRST_ELEMENT_B16, OneElement, 2, 1)            \
  X(FIRST_ELEMENT_B32, OneElement, 4, 1)                                                  \
  X(PACK_B16, Packed, 1, 2) X(PACK_B32, Packed, 2, 2) X(PACK_B64, Packed, 4, 2)           \
  X(PACK4_B32, Packed, 1, 4)                                                              \
  X(INTLV_B8, Interleaved, 1, 1) X(INTLV_B16, Interleaved, 2, 1) X(INTLV_B32, Interleaved, 4, 1)
// clang-format on

#define HOSTCORE_NAME(name, ...) DIST_##name,
enum class LoadDist { HOSTCORE_LOAD_DISTRIBUTIONS(HOSTCORE_NAME) };
enum class StoreDist { HOSTCORE_STORE_DISTRIBUTIONS(HOSTCORE_NAME) };
#undef HOSTCORE_NAME

}  // namespace AscendC::Reg

namespace hostcore::detail {

#define HOSTCORE_MEANING(name, kind, bytes, ratio) {Distribution::Kind::kind, bytes, ratio},
inline constexpr Distribution kLoadDistributions[] = {
    HOSTCORE_LOAD_DISTRIBUTIONS(HOSTCORE_MEANING)};
inline constexpr Distribution kStoreDistributions[] = {
    HOSTCORE_STORE_DISTRIBUTIONS(HOSTCORE_MEANING)};
#undef HOSTCORE_MEANING
#undef HOSTCORE_LOAD_DISTRIBUTIONS
#undef HOSTCORE_STORE_DISTRIBUTIONS

// The option of the fallback's type. Another kind of call's distribution would be lost.
template <auto kFallback, auto... kOptions>
inline constexpr auto kOnlyDistribution = [] {
  static_assert(((std::is_same_v<decltype(kOptions), decltype(kFallback)> ||
                  std::is_same_v<decltype(kOptions), AscendC::Reg::PostLiteral>)&&...),
                "this load or store does not take one of its template arguments");
  return kOption<kFallback, kOptions...>;
}();

template <auto... kOptions>
inline constexpr Distribution kLoadDistribution = kLoadDistributions[static_cast<int>(
    kOnlyDistribution<AscendC::Reg::LoadDist::DIST_NORM, kOptions...>)];
template <auto... kOptions>
inline constexpr Distribution kStoreDistribution = kStoreDistributions[static_cast<int>(
    kOnlyDistribution<AscendC::Reg::StoreDist::DIST_NORM, kOptions...>)];

template <bool kStores, auto... kOptions>
inline constexpr uint32_t kMaskBytes = [] {
  using AscendC::Reg::MaskDist;
  constexpr MaskDist kDist = kOnlyDistribution<MaskDist::DIST_NORM, kOptions...>;
  static_assert(kDist == MaskDist::DIST_NORM || kStores == (kDist == MaskDist::DIST_PACK),
                "a mask is loaded with DIST_US or DIST_DS, and stored with DIST_PACK");
  return kDist == MaskDist::DIST_NORM ? 32 : kDist == MaskDist::DIST_DS ? 64 : 16;
}();

// Whether open kernels show what a distribution does.
constexpr bool is_confirmed(Distribution how, bool stores) {
  switch (how.kind) {
    case Distribution::Kind::Plain:
      return true;
    case Distribution::Kind::OneElement:
      return how.element_bytes >= (stores ? 4 : 2);
    case Distribution::Kind::Packed:
      return stores && how.element_bytes == 1;
    case Distribution::Kind::ElementForEachBlock:
      return how.element_bytes == 2;
    case Distribution::Kind::Interleaved:
      return !stores && how.element_bytes >= 2;
    default:
      return false;
  }
}

// A kernel's pointer into UB, with the line of the call. The call may move the kernel's variable.
class UbPointer {
 public:
  // The standard traits do not take a __restrict pointer for a pointer.
  template <class Given>
  requires std::is_convertible_v<Given, const volatile void*> && requires(Given given) { *given; }
  HOSTCORE_INLINE UbPointer(Given&& given, Site where = Site::here())
      : address((uint8_t*)given), element_bytes(sizeof(*given)), site(where) {
    if constexpr (std::is_assignable_v<Given, std::nullptr_t>) variable_ = (void*)&given;
  }

  HOSTCORE_INLINE uint8_t* at(AscendC::Reg::AddrReg index) const {
    return address + int64_t{index.offset} * index.element_bytes;
  }
  HOSTCORE_INLINE int64_t bytes(int64_t elements) const { return elements * element_bytes; }

  // Where an access with this step goes. POST_MODE_UPDATE takes the step afterwards, and for good.
  template <auto... kOptions>
  HOSTCORE_INLINE uint8_t* step(int64_t step_bytes) const {
    using Post = AscendC::Reg::PostLiteral;
    uint8_t* next = address + step_bytes;
    if (kOption<Post::POST_MODE_NORMAL, kOptions...> == Post::POST_MODE_NORMAL) return next;
    if (variable_ != nullptr) __builtin_memcpy(variable_, &next, sizeof(next));
    return address;
  }

  uint8_t* const address;
  const uint32_t element_bytes;
  const Site site;

 private:
  void* variable_ = nullptr;
};

// Into one register or two.
template <auto... kOptions, class... D>
HOSTCORE_INLINE void load_as(const uint8_t* from, Site site, D&... dst) {
  constexpr Distribution kHow = kLoadDistribution<kOptions...>;
  if constexpr (!is_confirmed(kHow, false)) rests_on(Guess::Distribution, site);
  if constexpr (sizeof...(D) == 1) {
    quickly::load<kHow>(dst..., from, site);
  } else {
    quickly::load_two<kHow>(dst..., from, site);
  }
}

template <auto... kOptions, class... S>
HOSTCORE_INLINE void store_as(const UbPointer& pointer, uint8_t* to, const ByteMask& mask,
                              const S&... src) {
  constexpr Distribution kHow = kStoreDistribution<kOptions...>;
  if constexpr (!is_confirmed(kHow, true)) rests_on(Guess::Distribution, pointer.site);
  // The width of a lane decides which bits of the mask count.
  // NOLINTNEXTLINE(misc-redundant-expression): the registers may all have one type.
  if (kHow.element_bytes == 0 && ((pointer.element_bytes != sizeof(typename S::ActualT)) || ...))
    rests_on(Guess::TypeArgument, pointer.site);
  if constexpr (sizeof...(S) == 1) {
    quickly::store<kHow>(to, src..., mask, pointer.site);
  } else {
    quickly::store_two<kHow>(to, src..., mask, pointer.site);
  }
}

}  // namespace hostcore::detail

namespace AscendC::Reg {

template <class T>
HOSTCORE_INLINE AddrReg CreateAddrReg(uint16_t i0, uint32_t stride0, uint16_t i1 = 0,
                                      uint32_t stride1 = 0, uint16_t i2 = 0, uint32_t stride2 = 0,
                                      uint16_t i3 = 0, uint32_t stride3 = 0, HOSTCORE_SITE) {
  hc::rests_on(hc::Guess::AddressUnit, site);
  return {i0 * stride0 + i1 * stride1 + i2 * stride2 + i3 * stride3, sizeof(T)};
}

// The options are a PostLiteral, a distribution and a DataCopyMode, each where the form has it.
#define HOSTCORE_TRANSFER                           \
  template <class T = DefaultType, auto... options> \
  HOSTCORE_INLINE

HOSTCORE_TRANSFER void LoadAlign(hc::AnyRegister auto& dst, hc::UbPointer from,
                                 AddrReg index = {}) {
  hc::load_as<options...>(from.at(index), from.site, dst);
}
HOSTCORE_TRANSFER void LoadAlign(hc::AnyRegister auto& dst, hc::UbPointer from, int32_t stride) {
  hc::load_as<options...>(from.step<options...>(from.bytes(stride)), from.site, dst);
}
HOSTCORE_TRANSFER void LoadAlign(hc::AnyRegister auto& dst0, hc::AnyRegister auto& dst1,
                                 hc::UbPointer from, AddrReg index = {}) {
  hc::load_as<options...>(from.at(index), from.site, dst0, dst1);
}
HOSTCORE_TRANSFER void LoadAlign(hc::AnyRegister auto& dst0, hc::AnyRegister auto& dst1,
                                 hc::UbPointer from, int32_t stride) {
  hc::load_as<options...>(from.step<options...>(from.bytes(stride)), from.site, dst0, dst1);
}
HOSTCORE_TRANSFER void LoadAlign(hc::RegisterRef dst, hc::UbPointer from, uint32_t blockStride,
                                 const MaskReg& mask) {
  dst.site = from.site;
  hc::load_blocks(dst, from.address, blockStride, mask);
}
HOSTCORE_TRANSFER void LoadAlign(hc::RegisterRef dst, hc::UbPointer from, uint32_t blockStride,
                                 uint32_t repeatStride, const MaskReg& mask) {
  dst.site = from.site;
  hc::load_blocks(dst, from.step<options...>(32LL * repeatStride), blockStride, mask);
}
// For a mask, an AddrReg and a stride count bytes.
HOSTCORE_TRANSFER void LoadAlign(MaskReg& dst, hc::UbPointer from, AddrReg index = {}) {
  hc::load_mask(dst, from.address + index.offset, hc::kMaskBytes<false, options...>, from.site);
}
HOSTCORE_TRANSFER void LoadAlign(MaskReg& dst, hc::UbPointer from, int32_t stride) {
  hc::load_mask(dst, from.step<options...>(stride), hc::kMaskBytes<false, options...>, from.site);
}

// The older names forward their pointer, and it is what knows the kernel's line.
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src, AddrReg index,
                                  const MaskReg& mask) {
  hc::store_as<options...>(to, to.at(index), mask, src);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src,
                                  const MaskReg& mask) {
  hc::store_as<options...>(to, to.address, mask, src);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, hc::RegisterRef src, uint32_t blockStride,
                                  uint32_t repeatStride, const MaskReg& mask) {
  src.site = to.site;
  hc::store_blocks(to.step<options...>(32LL * repeatStride), src, blockStride, mask);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src, int32_t stride,
                                  const MaskReg& mask) {
  if constexpr ((std::is_same_v<decltype(options), DataCopyMode> || ...)) {
    hc::store_blocks(to.address, {src, to.site}, stride, mask);
  } else {
    hc::store_as<options...>(to, to.step<options...>(to.bytes(stride)), mask, src);
  }
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src0,
                                  const hc::AnyRegister auto& src1, AddrReg index,
                                  const MaskReg& mask) {
  hc::store_as<options...>(to, to.at(index), mask, src0, src1);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src0,
                                  const hc::AnyRegister auto& src1, const MaskReg& mask) {
  hc::store_as<options...>(to, to.address, mask, src0, src1);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const hc::AnyRegister auto& src0,
                                  const hc::AnyRegister auto& src1, int32_t stride,
                                  const MaskReg& mask) {
  hc::store_as<options...>(to, to.step<options...>(to.bytes(stride)), mask, src0, src1);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const MaskReg& src, AddrReg index = {}) {
  hc::store_mask(to.address + index.offset, src, hc::kMaskBytes<true, options...>, to.site);
}
HOSTCORE_TRANSFER void StoreAlign(hc::UbPointer to, const MaskReg& src, int32_t stride) {
  hc::store_mask(to.step<options...>(stride), src, hc::kMaskBytes<true, options...>, to.site);
}

#undef HOSTCORE_TRANSFER
#define HOSTCORE_UNALIGNED \
  template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class...>

HOSTCORE_UNALIGNED void LoadUnAlignPre(UnalignReg& carry, hc::UbPointer from, AddrReg index = {}) {
  // The device fetches the first block here. Each of our loads reads all that it needs.
  carry.primed_for = from.at(index);
}
HOSTCORE_UNALIGNED void LoadUnAlign(hc::RegisterRef dst, UnalignReg& carry, hc::UbPointer from) {
  hc::load_unaligned(dst, &carry, from.address, dst.parts * hc::kRegisterBytes);
}
HOSTCORE_UNALIGNED void LoadUnAlign(hc::RegisterRef dst, UnalignReg& carry, hc::UbPointer from,
                                    uint32_t stride) {
  if (from.step<post>(from.bytes(stride)) != from.address)
    hc::note_guess(from.site, "LoadUnAlign without POST_MODE_UPDATE does not add its stride");
  hc::load_unaligned(dst, &carry, from.address, from.bytes(stride));
}
HOSTCORE_UNALIGNED void LoadUnAlign(hc::RegisterRef dst, UnalignReg& carry, hc::UbPointer from,
                                    AddrReg& index, uint32_t stride) {
  hc::load_unaligned(dst, &carry, from.at(index), from.bytes(stride));
  index.offset += stride;
}

// The bytes after the last block boundary reach UB only with the next store, or the Post.
HOSTCORE_UNALIGNED void StoreUnAlign(hc::UbPointer to, hc::RegisterRef src, UnalignReg& carry,
                                     uint32_t count) {
  src.site = to.site;
  to.step<post>(to.bytes(count));
  hc::store_unaligned(to.address, src, carry, count);
}
HOSTCORE_UNALIGNED void StoreUnAlign(hc::UbPointer to, hc::RegisterRef src, UnalignReg& carry) {
  src.site = to.site;
  hc::store_squeezed(to.address, src, carry);
}
HOSTCORE_UNALIGNED void StoreUnAlign(hc::UbPointer to, hc::RegisterRef /*src*/,
                                     UnalignReg& /*carry*/, AddrReg& /*index*/) {
  hc::lack("StoreUnAlign with an AddrReg", to.site);
}
// A bit for each lane as wide as the pointer's elements.
HOSTCORE_UNALIGNED void StoreUnAlign(hc::UbPointer to, const MaskReg& src, UnalignReg& carry) {
  to.step<post>(sizeof(src) / to.element_bytes);
  hc::store_mask_unaligned(to.address, src, to.element_bytes, carry, to.site);
}
HOSTCORE_UNALIGNED void StoreUnAlignPost(hc::UbPointer to, UnalignReg& carry, AddrReg& index) {
  hc::flush_unaligned(carry, to.at(index), to.site);
}
HOSTCORE_UNALIGNED void StoreUnAlignPost(hc::UbPointer to, UnalignReg& carry, int32_t stride = 0) {
  hc::flush_unaligned(carry, to.step<post>(to.bytes(stride)), to.site);
}

#undef HOSTCORE_UNALIGNED

template <class T = DefaultType, class...>
void Load(hc::RegisterRef dst, hc::UbPointer from) {
  hc::load_unaligned(dst, nullptr, from.address, 0);
}
template <class T = DefaultType, class...>
void Store(hc::UbPointer to, hc::RegisterRef src, uint32_t count = UINT32_MAX) {
  const uint32_t lanes = src.parts * hc::kRegisterBytes / src.lane_bytes;
  UnalignReg carry;
  hc::store_unaligned(to.address, src, carry, count < lanes ? count : lanes);
  hc::flush_unaligned(carry, nullptr, to.site);
}

template <class...>
void Gather(hc::RegisterRef dst, hc::UbPointer from, hc::RegisterRef index, const MaskReg& mask) {
  hc::gather_lanes(dst, from.address, from.element_bytes, index, mask);
}
template <class...>
void GatherB(hc::RegisterRef dst, hc::UbPointer from, hc::RegisterRef index, const MaskReg& mask) {
  hc::gather_blocks(dst, from.address, index, mask);
}
template <class...>
void Scatter(hc::UbPointer to, hc::RegisterRef src, hc::RegisterRef index, const MaskReg& mask) {
  src.site = to.site;
  hc::scatter_lanes(to.address, src, index, mask);
}

template <MemType earlier, MemType later>
void LocalMemBar(HOSTCORE_SITE) {
  // For each earlier kind, a bit for each later one.
  constexpr int kLegal[] = {0b1111, 0b101, 0b11, 0b1, 0b110000, 0b10000};
  static_assert((kLegal[static_cast<int>(earlier)] >> static_cast<int>(later) & 1) != 0,
                "LocalMemBar does not take this pair of MemTypes");
  // Accesses run in order here, and the checker looks only for a load that overtakes a store.
  if ((earlier == MemType::VEC_STORE && later == MemType::VEC_LOAD) ||
      (earlier == MemType::VEC_ALL && later == MemType::VEC_ALL)) {
    hc::order_stores_before_loads(site);
  }
}

}  // namespace AscendC::Reg
