#pragma once

#include <utility>

#include "ascendc_api/cast.h"
#include "ascendc_api/compare.h"
#include "ascendc_api/small_types.h"
#include "hostcore/detail/register_arithmetic.h"
#include "hostcore/detail/register_moves.h"

namespace hostcore::detail {

// Where a register is declared.
struct Declaration {
#if __has_builtin(__builtin_COLUMN)
  explicit constexpr Declaration(int line = __builtin_LINE(), int column = __builtin_COLUMN())
#else
  explicit constexpr Declaration(int line = __builtin_LINE(), int column = 0)
#endif
      : place(line << 8 ^ column) {
  }

  std::uint32_t place;
};

// One register, as the compiler's own vector types are.
template <class T>
struct Register : RegisterStorage {
  using ActualT = T;
  static constexpr int REG_NUM = 1;

  HOSTCORE_INLINE Register(Declaration where = Declaration()) {
    HOSTCORE_EACH(i, int{sizeof(ByteMask)} / vectors::kBytes)
    vectors::at(&header.undefined)[i] = vectors::Bits{};
    header.name = where.place;
    header.form = RegisterHeader::Form::Unwritten;
    HOSTCORE_EACH(i, vectors::kCount) vectors::at(lanes)[i] = vectors::Bits{};
  }
};

}  // namespace hostcore::detail

namespace AscendC {

template <class Element>
struct TypeGet {
  using T = hc::Register<Element>;
};

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::CMPMODE, AscendC::RoundMode;

// In a call's template arguments: take the type from the registers.
struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1};
inline constexpr RegTrait RegTraitNumTwo{2};

// 256 bytes, or twice that with RegTraitNumTwo.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  using RegType =
      hc::Register<std::conditional_t<REG_NUM == 1, T, hc::vectors::Unsigned<sizeof(T) / 2>>>;

  HOSTCORE_INLINE RegTensor(hc::Declaration where = hc::Declaration()) : reg{where} {}
  HOSTCORE_INLINE operator RegType&() { return reg[0]; }

  RegType reg[REG_NUM];
};

struct MaskReg : hc::ByteMask {};

struct AddrReg {
  uint32_t offset = 0;
  uint32_t element_bytes = 0;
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

// For a call's type argument, which should only repeat the type of this register.
template <class T, AnyRegister R>
HOSTCORE_INLINE void expect_type(const R& /*any*/, Site site) {
  if constexpr (!std::is_same_v<T, AscendC::Reg::DefaultType> &&
                dtype_of<T> != dtype_of<typename R::ActualT>) {
    rests_on(Guess::TypeArgument, site);
  }
}
template <class T>
void expect_type(const RegisterRef& ref) {
  if (dtype_of<T> != DType::Opaque && dtype_of<T> != ref.type)
    rests_on(Guess::TypeArgument, ref.site);
}

}  // namespace hostcore::detail
