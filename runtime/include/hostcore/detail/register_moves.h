#pragma once

#include "hostcore/detail/register_shortcuts.h"

// The shortcuts of the instructions that move lanes. Each gives the bits of the one in registers.h.
namespace hostcore::detail::quickly {

// Whether two registers' worth of UB start at this address, which is aligned to kAlignment.
template <int kAlignment = 32>
HOSTCORE_INLINE bool is_in_ub(const std::uint8_t* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - register_shortcuts.ub;
  return (offset >> 5 | offset % kAlignment << 59) < register_shortcuts.ub_blocks;
}

template <Distribution kHow, class D>
HOSTCORE_INLINE void load(D& dst, const std::uint8_t* from, Site site) {
  using Kind = Distribution::Kind;
  constexpr int kSize = kHow.element_bytes != 0 ? kHow.element_bytes : sizeof(LaneOf<D>);
  const auto apart = [](auto& result, const std::uint8_t* address, Site where) HOSTCORE_APART {
    load_register({result, where}, nullptr, address, kHow);
  };
  if constexpr (kMayBeQuick<D> && (kHow.kind == Kind::Plain || kHow.kind == Kind::Packed ||
                                   kHow.kind == Kind::OneElement)) {
    constexpr bool kStaysPacked = kHow.kind == Kind::Packed && kSize == 2 && sizeof(LaneOf<D>) == 2;
    if (is_in_ub < kHow.kind == Kind::OneElement ? kSize : 32 > (from)) [[likely]] {
      Stored* out = vectors_of(dst);
      if constexpr (kHow.kind == Kind::OneElement) {
        Unsigned<kSize> element;
        __builtin_memcpy(&element, from, kSize);
        HOSTCORE_EACH(i, kCount) out[i] = repeated(element);
      } else if constexpr (kHow.kind == Kind::Plain || kStaysPacked) {
        HOSTCORE_EACH(i, kCount) out[i] = i < kCount / kHow.ratio ? at(from)[i] : Bits{};
      } else {
        spread<kSize, kHow.ratio, 0>(out, at(from));
      }
      form_of(dst) = kStaysPacked ? Form::Packed : Form::Exact;
      return;
    }
    storage_of(dst).header.name_at(site);
    on_copies<false>(apart, dst, from, site);
    if constexpr (kStaysPacked) leave_packed(dst);
  } else {
    apart(dst, from, site);
  }
}

template <Distribution kHow>
HOSTCORE_INLINE void put(Stored* ub, const Stored* lanes) {
  if constexpr (kHow.kind == Distribution::Kind::Packed) {
    pack<kHow.element_bytes, kHow.ratio, 0>(ub, lanes);
  } else {
    copy(ub, lanes);
  }
}

template <Distribution kHow, class S>
HOSTCORE_INLINE void store(std::uint8_t* to, const S& src, const ByteMask& mask, Site site) {
  using Kind = Distribution::Kind;
  constexpr int kSize = kHow.element_bytes != 0 ? kHow.element_bytes : sizeof(LaneOf<S>);
  constexpr int kStep = kSize * kHow.ratio;
  constexpr bool kIsWhole =
      kMayBeQuick<S> && (kHow.kind == Kind::Plain || kHow.kind == Kind::Packed);
  const auto apart = [](std::uint8_t* address, const auto& given, const ByteMask& active,
                        Site where) HOSTCORE_APART {
    if constexpr (kIsWhole && kStep <= 4) {
      if (is_in_ub(address) && make_exact(given)) {
        Stored old[kCount];
        if constexpr (kHow.kind == Kind::Packed) spread<kSize, kHow.ratio, 0>(old, at(address));
        keep_active<kStep>(vectors_of(given), active,
                           kHow.kind == Kind::Packed ? old : at(address));
        return put<kHow>(at(address), vectors_of(given));
      }
    } else if constexpr (kMayBeQuick<S> && kHow.kind == Kind::OneElement) {
      if (is_in_ub<kSize>(address) && bit_of(active, 0) && make_exact(given))
        return void(__builtin_memcpy(address, given.lanes, kSize));
    }
    store_register(address, {given, where}, nullptr, active, kHow);
  };
  if constexpr (kIsWhole) {
    if (is_in_ub(to) && has_every_lane(mask, kStep)) [[likely]] {
      if (kHow.kind == Kind::Packed && kSize == 2 && form_of(src) == Form::Packed)
        return copy<kCount / 2>(at(to), vectors_of(src));
      if (make_exact(src)) [[likely]]
        return put<kHow>(at(to), vectors_of(src));
    }
  }
  if constexpr (kMayBeQuick<S>) {
    storage_of(src).header.name_at(site);
    apart(to, copy_of(src), copy_of(mask), site);
  } else {
    apart(to, src, mask, site);
  }
}

// first:second becomes a and b in turns, or with kUndoes the even and the odd elements of a:b.
template <int kSize, bool kUndoes>
HOSTCORE_INLINE void deal(Stored* first, Stored* second, const Stored* a, const Stored* b) {
  Stored both[2 * kCount];
  HOSTCORE_EACH(i, kCount) {
    if constexpr (kUndoes) {
      const Stored* pair = i < kCount / 2 ? a + 2 * i : b + (2 * i - kCount);
      both[i] = Shuffle<kSize, 0>::every_other(pair[0], pair[1]);
      both[kCount + i] = Shuffle<kSize, 1>::every_other(pair[0], pair[1]);
    } else {
      both[2 * i] = Shuffle<kSize, 0>::in_turns(a[i], b[i]);
      both[2 * i + 1] = Shuffle<kSize, 1>::in_turns(a[i], b[i]);
    }
  }
  copy(first, both);
  copy(second, both + kCount);
}

// The instructions on two registers are as quick apart, since the host has no room for both.
template <Distribution kHow, class D0, class D1>
void load_two(D0& first, D1& second, const std::uint8_t* from, Site site) {
  if constexpr (kAreAlike<D0, D1> && kHow.kind == Distribution::Kind::Interleaved) {
    if (is_in_ub(from)) {
      form_of(first) = form_of(second) = Form::Exact;
      return deal<kHow.element_bytes, true>(vectors_of(first), vectors_of(second), at(from),
                                            at(from) + kCount);
    }
  }
  const auto call = [&](const RegisterRef& other) {
    load_register({first, site}, &other, from, kHow);
  };
  call({second, site});
}

template <Distribution kHow, class S0, class S1>
void store_two(std::uint8_t* to, const S0& first, const S1& second, const ByteMask& mask,
               Site site) {
  if constexpr (kAreAlike<S0, S1> && kHow.kind == Distribution::Kind::Interleaved) {
    if (is_in_ub(to) && has_every_lane(mask, kHow.element_bytes) && make_exact(first) &&
        make_exact(second)) {
      return deal<kHow.element_bytes, false>(at(to), at(to) + kCount, vectors_of(first),
                                             vectors_of(second));
    }
  }
  const auto call = [&](const RegisterRef& other) {
    store_register(to, {first, site}, &other, mask, kHow);
  };
  call({second, site});
}

template <bool kUndoes, class D0, class D1, class A, class B>
void interleave(D0& first, D1& second, const A& a, const B& b, Site site) {
  if constexpr (kAreAlike<D0, D1, A, B>) {
    if (is_open() && vectors_of(first) != vectors_of(second) && make_exact(a) && make_exact(b)) {
      form_of(first) = form_of(second) = Form::Exact;
      return deal<sizeof(LaneOf<A>), kUndoes>(vectors_of(first), vectors_of(second), vectors_of(a),
                                              vectors_of(b));
    }
  }
  detail::interleave(kUndoes, {first, site}, {second, site}, {a, site}, {b, site});
}

}  // namespace hostcore::detail::quickly
