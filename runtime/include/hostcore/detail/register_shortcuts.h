#pragma once

#include <cstddef>

#include "hostcore/detail/lanewise.h"
#include "hostcore/detail/register_vectors.h"

// A register holds so little that a call takes longer than its work. So while nobody observes the
// core, the commonest instructions run in the kernel's own code, in one of three ways:
//
//   in line       when every lane is active; the lanes stay in the host's vector registers
//   apart         in one function for each kind of call, with a loop of the LocalTensor calls
//   the library   for all else, with the instruction of registers.h
//
// The last two get copies, since a register whose address is handed out stays in memory for good.
#define HOSTCORE_APART __attribute__((noinline))

namespace hostcore::detail {

struct RegisterShortcuts {
  // A pointer to the first member of a simd::LaneLoop.
  using Loop = void (*const*)(std::uint8_t* dst, const std::uint8_t* a, const std::uint8_t* b,
                              std::size_t count, std::uint64_t scalar, bool stream);

  // By LaneKey. Each is null while no call of its kind may take a shortcut.
  const Loop* arithmetic = nullptr;
  const Loop* casts[2] = {};    // [1] for those that narrow
  bool wraps_integers = false;  // in a Cast whose trait says so
  bool converts_halves = false;
  bool sums = false;
  std::uint32_t noted = 0;  // a bit for each Guess that the report has
  std::uintptr_t ub = 0;
  std::uintptr_t ub_blocks = 0;  // at which two registers' worth can start
};

// The running core's.
[[gnu::tls_model("initial-exec")]] HOSTCORE_API extern constinit thread_local RegisterShortcuts
    register_shortcuts;

// The unconfirmed rules of calls that are too quick to tell the library each time.
enum class Guess : std::uint8_t {
  Distribution,
  AddressUnit,
  OneRounding,
  Extreme,
  IntegerOverflow,
  TypeArgument,
  FastInverse,
};
HOSTCORE_API __attribute__((cold)) void note_first(Guess guess, Site site);

HOSTCORE_INLINE void rests_on(Guess guess, Site site) {
  if ((register_shortcuts.noted >> static_cast<int>(guess) & 1) == 0) [[unlikely]]
    note_first(guess, site);
}

namespace quickly {

using namespace vectors;
using Form = RegisterHeader::Form;

template <class R>
using LaneOf = typename R::ActualT;

// Unoptimised, the shortcuts would be the longer way.
#ifdef __OPTIMIZE__
template <class... Registers>
inline constexpr bool kMayBeQuick = ((Registers::REG_NUM == 1) && ...);
#else
template <class...>
inline constexpr bool kMayBeQuick = false;
#endif

// Whether they can be, and all have lanes of one type, of at most 32 bits.
template <class First, class... Rest>
inline constexpr bool kAreAlike = kMayBeQuick<First, Rest...> && sizeof(LaneOf<First>) <= 4 &&
                                  (std::is_same_v<LaneOf<First>, LaneOf<Rest>> && ...);

HOSTCORE_INLINE bool is_open() { return register_shortcuts.arithmetic != nullptr; }

template <class R>
HOSTCORE_INLINE Form& form_of(const R& any) {
  return storage_of(any).header.form;
}
template <class R>
HOSTCORE_INLINE Stored* vectors_of(const R& any) {
  return at(storage_of(any).lanes);
}

// Tries to give the lanes the very bits that the device would have.
template <class R>
HOSTCORE_INLINE bool make_exact(const R& any) {
  if constexpr (sizeof(LaneOf<R>) == 2) {
    if (form_of(any) == Form::Packed) {
      spread<2, 2, 0>(vectors_of(any), vectors_of(any));
      form_of(any) = Form::Exact;
    }
  } else if constexpr (sizeof(LaneOf<R>) == 4) {
    if (form_of(any) == Form::AnyNans) return !may_hold_nan(vectors_of(any));
  }
  return form_of(any) < Form::AnyNans;
}

// After the long way of an instruction whose shortcut leaves this form. The next instruction then
// has one form to reckon with.
template <class R>
HOSTCORE_INLINE void leave_packed(R& any) {
  pack<2, 2, 0>(vectors_of(any), vectors_of(any));
  HOSTCORE_EACH(i, kCount / 2) vectors_of(any)[kCount / 2 + i] = Bits{};
  form_of(any) = Form::Packed;
}

// A register in memory, for one call.
template <class T>
struct Copy : RegisterStorage {
  using ActualT = T;
  static constexpr int REG_NUM = 1;

  HOSTCORE_INLINE explicit Copy(const RegisterStorage& of, bool with_lanes = true) {
    copy<sizeof(ByteMask) / kBytes>(at(&header.undefined), at(&of.header.undefined));
    header.name = of.header.name;
    header.form = with_lanes ? of.header.form : Form::Exact;
    if (with_lanes) copy(at(lanes), at(of.lanes));
  }

  // Of a result, which is exact.
  HOSTCORE_INLINE void give_to(RegisterStorage& to) const {
    copy<sizeof(ByteMask) / kBytes>(at(&to.header.undefined), at(&header.undefined));
    to.header.form = Form::Exact;
    copy(at(to.lanes), at(lanes));
  }
};

template <class Operand>
HOSTCORE_INLINE auto copy_of(const Operand& operand) {
  if constexpr (AnyRegister<Operand>) {
    return Copy<LaneOf<Operand>>(storage_of(operand));
  } else if constexpr (std::is_same_v<Operand, ByteMask>) {
    // Word by word: g++ keeps a struct in memory once it is read as a whole.
    return ByteMask{{operand.words[0], operand.words[1], operand.words[2], operand.words[3]}};
  } else {
    return operand;
  }
}

// call(dst, operands...), on copies.
template <bool kReadsDst, class Call, class D, class... Operands>
HOSTCORE_INLINE void on_copies(Call call, D& dst, const Operands&... operands) {
  Copy<LaneOf<D>> result(storage_of(dst), kReadsDst);
  call(result, copy_of(operands)...);
  result.give_to(storage_of(dst));
}

// Leaves the active lanes, and in the others puts those of `rest`, or zeros.
template <int kSize>
HOSTCORE_INLINE void keep_active(Stored* lanes, const ByteMask& mask,
                                 const Stored* rest = nullptr) {
  if (has_every_lane(mask, kSize)) return;
  HOSTCORE_EACH(i, kCount)
  lanes[i] = chosen<kSize>(mask, i, lanes[i], rest != nullptr ? rest[i] : Bits{});
}

template <class T, class From = T>
HOSTCORE_INLINE bool run_loop(const RegisterShortcuts::Loop* loops, LaneOp op, Stored* dst,
                              const Stored* a, const Stored* b, std::uint64_t scalar = 0) {
  const RegisterShortcuts::Loop loop = loops[LaneKey(op, dtype_of<T>, dtype_of<From>).index];
  constexpr std::size_t kWidest = sizeof(T) > sizeof(From) ? sizeof(T) : sizeof(From);
  if (loop == nullptr) return false;
  (*loop)((std::uint8_t*)dst, (const std::uint8_t*)a, (const std::uint8_t*)b,
          kRegisterBytes / kWidest, scalar, false);
  return true;
}

}  // namespace quickly
}  // namespace hostcore::detail
