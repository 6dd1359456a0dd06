#pragma once

#include "hostcore/half.h"
#include "simd/reduce_loops.h"
#include "simd/vectors.h"

// The largest or smallest of consecutive floats of any width, found from their bits.
namespace hostcore::simd::HOSTCORE_ISA {

// Combines a vector's lanes by halving it.
template <class T, std::size_t kBytes, class Pick>
[[gnu::always_inline]] inline T across_lanes(const void* lanes, Pick pick) {
  if constexpr (kBytes == 2 * sizeof(T)) {
    const auto* bytes = static_cast<const std::uint8_t*>(lanes);
    return pick(element<T>(bytes, 0), element<T>(bytes, 1));
  } else {
    typedef T Halved __attribute__((vector_size(kBytes / 2)));
    Halved halves[2];
    std::memcpy(halves, lanes, kBytes);
    const Halved picked = pick(halves[0], halves[1]);
    return across_lanes<T, kBytes / 2>(&picked, pick);
  }
}

// A float's bits grow with its magnitude. So as signed integers the largest is the top positive
// value, and as unsigned ones the top negative value; the least signed is the negative value
// nearest zero, if there is one, or else the least positive.
template <class T>
class Extremes {
 public:
  using Signed = std::conditional_t<sizeof(T) == 2, std::int16_t, std::int32_t>;
  using Unsigned = std::make_unsigned_t<Signed>;

  explicit Extremes(Vector<Signed> first)
      : most_(first), least_(first), most_unsigned_(bits_as<Unsigned>(first)) {}

  void see(Vector<Signed> a, Vector<Signed> b) {
    most_ = xsimd::max(most_, xsimd::max(a, b));
    least_ = xsimd::min(least_, xsimd::min(a, b));
    most_unsigned_ =
        xsimd::max(most_unsigned_, xsimd::max(bits_as<Unsigned>(a), bits_as<Unsigned>(b)));
  }
  void see_two(const std::uint8_t* from) {
    see(load<Signed>(from), load<Signed>(from + kVectorBytes));
  }

  std::uint32_t result(Fold op) const {
    const auto larger = [](auto a, auto b) { return a > b ? a : b; };
    const auto smaller = [](auto a, auto b) { return a < b ? a : b; };
    return pick(op, across_lanes<Signed, kVectorBytes>(&most_, larger),
                across_lanes<Signed, kVectorBytes>(&least_, smaller),
                across_lanes<Unsigned, kVectorBytes>(&most_unsigned_, larger));
  }

  static std::uint32_t pick(Fold op, Signed most, Signed least, Unsigned most_unsigned) {
    constexpr bool kIsHalf = std::is_same_v<T, Half>;
    constexpr int kShift = 32 - 8 * sizeof(T);
    constexpr Unsigned kSign = 0x80000000 >> kShift;
    constexpr Signed kInfinite = kIsHalf ? 0x7C00 : 0x7F800000 >> kShift;
    if (most > kInfinite || most_unsigned > (kSign | kInfinite))
      return kIsHalf ? 0x7E00 : 0x7FC00000 >> kShift;
    if (op == Fold::Max) return static_cast<Unsigned>(most >= 0 ? most : least);
    return least < 0 ? most_unsigned : static_cast<Unsigned>(least);
  }

 private:
  Vector<Signed> most_;
  Vector<Signed> least_;
  Vector<Unsigned> most_unsigned_;
};

template <class T>
std::uint32_t extreme_of_few(Fold op, const std::uint8_t* src, std::size_t count) {
  using Signed = typename Extremes<T>::Signed;
  using Unsigned = typename Extremes<T>::Unsigned;
  Signed most = element<Signed>(src, 0);
  Signed least = most;
  auto most_unsigned = static_cast<Unsigned>(most);
  for (std::size_t i = 1; i < count; ++i) {
    const auto next = element<Signed>(src, i);
    const auto next_unsigned = element<Unsigned>(src, i);
    most = next > most ? next : most;
    least = next < least ? next : least;
    most_unsigned = next_unsigned > most_unsigned ? next_unsigned : most_unsigned;
  }
  return Extremes<T>::pick(op, most, least, most_unsigned);
}

template <class T>
[[gnu::flatten]] std::uint32_t extreme(Fold op, const std::uint8_t* src, std::size_t count,
                                       Prefetching ahead) {
  constexpr std::size_t kTwo = 2 * kVectorBytes;
  const std::size_t bytes = count * sizeof(T);
  if (bytes < kTwo) return extreme_of_few<T>(op, src, count);
  Extremes<T> extremes(load<typename Extremes<T>::Signed>(src));
  std::size_t at = 0;
  for (; at + kRepeatBytes <= bytes; at += kRepeatBytes, ahead.next += ahead.pace) {
    prefetch_some<kRepeatBytes / kCacheLineBytes>(ahead.next);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kRepeatBytes; i += kTwo) extremes.see_two(src + at + i);
  }
  // The last step may look at some elements again, which does no harm.
  for (; at < bytes; at += kTwo) extremes.see_two(src + (at + kTwo < bytes ? at : bytes - kTwo));
  return extremes.result(op);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
