#pragma once

#include <utility>

#include "ascendc_api/cast.h"
#include "ascendc_api/compare.h"
#include "ascendc_api/small_types.h"
#include "hostcore/detail/register_shortcuts.h"

namespace AscendC::Reg {

using AscendC::CMPMODE, AscendC::RoundMode;

// In a call's template arguments: take the type from the registers.
struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

// 256 bytes, or twice that with RegTraitNumTwo. Every T has one layout, since kernels reinterpret a
// register by casting a reference to it.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;

  // Loops declare registers, and the string instruction that g++ would clear them with is slow to
  // start. Shortcuts do not keep track of undefined bytes, which only observers ask about.
  [[gnu::always_inline]] RegTensor() {
    using Sixteen = uint64_t __attribute__((vector_size(16), may_alias));
    [this]<size_t... kAt>(std::index_sequence<kAt...>) {
      ((reinterpret_cast<Sixteen*>(lanes)[kAt] = Sixteen{}), ...);
    }
    (std::make_index_sequence<sizeof(lanes) / 16>());
    if (hc::register_shortcuts.loops == nullptr) header.undefined = hc::kEveryByte;
  }

  hc::RegisterHeader header;
  uint8_t lanes[REG_NUM * hc::kRegisterBytes];
};

struct MaskReg : hc::ByteMask {};

struct AddrReg {
  uint32_t offset = 0;
};

struct UnalignReg : hc::UnalignedCarry {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

enum class MaskMergeMode { UNKNOWN = -1, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };

}  // namespace AscendC::Reg

namespace hostcore::detail {

// The one of a call's template arguments that has the fallback's type.
template <auto kFallback, auto... kOptions>
inline constexpr auto kOption = [] {
  auto chosen = kFallback;
  const auto consider = [&]<class Given>(Given given) {
    if constexpr (std::is_same_v<Given, decltype(kFallback)>) chosen = given;
  };
  (consider(kOptions), ...);
  (void)consider;
  return chosen;
}();

}  // namespace hostcore::detail
