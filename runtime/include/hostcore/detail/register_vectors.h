#pragma once

#include <utility>

#include "hostcore/detail/registers.h"

// A register's lanes as the host's vectors, in the instruction set that the kernel is built for.
namespace hostcore::detail::vectors {

#ifdef __AVX2__
inline constexpr int kBytes = 32;
#else
inline constexpr int kBytes = 16;
#endif
inline constexpr int kCount = kRegisterBytes / kBytes;

// A compiler keeps a register out of memory only if every index into it is a constant.
#define HOSTCORE_EACH(i, count) \
  _Pragma("GCC unroll 16") for (int i = 0, i##_end = (count); i < i##_end; ++i)

template <class T, int kSize>
struct VectorType {
  typedef T type __attribute__((vector_size(kSize)));
};
template <class T, int kSize = kBytes>
using Of = typename VectorType<T, kSize>::type;
using Floats = Of<float>;
using Bits = Of<std::uint32_t>;
typedef std::uint32_t Stored __attribute__((vector_size(kBytes), may_alias));

template <int kSize>
using Unsigned =
    std::conditional_t<kSize <= 2, std::conditional_t<kSize == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<kSize == 4, std::uint32_t, std::uint64_t>>;

HOSTCORE_INLINE Stored* at(const void* bytes) { return (Stored*)bytes; }

template <int kVectors = kCount>
HOSTCORE_INLINE void copy(Stored* to, const Stored* from) {
  HOSTCORE_EACH(i, kVectors) to[i] = from[i];
}

template <class T>
HOSTCORE_INLINE Bits repeated(const T& value) {
  Unsigned<sizeof(T)> bits;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return (Bits)(Of<decltype(bits)>{} + bits);
}

template <class T, std::size_t... kFrom>
HOSTCORE_INLINE Bits shuffled(Bits a, Bits b) {
#ifdef __clang__
  return (Bits)__builtin_shufflevector((Of<T>)a, (Of<T>)b, kFrom...);
#else
  return (Bits)__builtin_shuffle((Of<T>)a, (Of<T>)b, Of<T>{kFrom...});
#endif
}

// Two ways to fill a vector from a and b, whose elements have kSize bytes. kWhich is 0 or 1.
template <int kSize, int kWhich, class = std::make_index_sequence<kBytes / kSize>>
struct Shuffle;
template <int kSize, int kWhich, std::size_t... kAt>
struct Shuffle<kSize, kWhich, std::index_sequence<kAt...>> {
  // The even or the odd elements of a:b.
  static HOSTCORE_INLINE Bits every_other(Bits a, Bits b) {
    return shuffled<Unsigned<kSize>, 2 * kAt + kWhich...>(a, b);
  }
  // The lower or the upper halves of a and b, in turns.
  static HOSTCORE_INLINE Bits in_turns(Bits a, Bits b) {
    constexpr std::size_t kLanes = sizeof...(kAt);
    return shuffled<Unsigned<kSize>, kAt / 2 + kAt % 2 * kLanes + kWhich * kLanes / 2 ...>(a, b);
  }
};

// Keeps element kWhich of each kRatio, of kVectors. `to` may be `from`.
template <int kSize, int kRatio, int kWhich, int kVectors = kCount>
HOSTCORE_INLINE void pack(Stored* to, const Stored* from) {
  if constexpr (kRatio == 4) {
    Stored pairs[kCount / 2];
    pack<2 * kSize, 2, kWhich / 2>(pairs, from);
    pack<kSize, 2, kWhich % 2, kCount / 2>(to, pairs);
  } else {
    HOSTCORE_EACH(i, kVectors / 2)
    to[i] = Shuffle<kSize, kWhich>::every_other(from[2 * i], from[2 * i + 1]);
  }
}

// The reverse, with zeros in between.
template <int kSize, int kRatio, int kWhich, int kVectors = kCount>
HOSTCORE_INLINE void spread(Stored* to, const Stored* from) {
  if constexpr (kRatio == 4) {
    Stored pairs[kCount / 2];
    spread<kSize, 2, kWhich % 2, kCount / 2>(pairs, from);
    spread<2 * kSize, 2, kWhich / 2>(to, pairs);
  } else {
    HOSTCORE_EACH(done, kVectors / 2) {
      const int i = kVectors / 2 - 1 - done;
      const Bits even = kWhich == 0 ? from[i] : Bits{}, odd = kWhich == 0 ? Bits{} : from[i];
      to[2 * i] = Shuffle<kSize, 0>::in_turns(even, odd);
      to[2 * i + 1] = Shuffle<kSize, 1>::in_turns(even, odd);
    }
  }
}

// In vector `index` of a register: a where the lane is active, and otherwise b.
template <int kSize>
HOSTCORE_INLINE Bits chosen(const ByteMask& mask, int index, Bits a, Bits b) {
  const auto own =
      static_cast<std::uint32_t>(mask.words[index * kBytes / 64] >> index * kBytes % 64);
  Bits first_bits{}, on{};
  HOSTCORE_EACH(i, kBytes / 4) first_bits[i] = 1U << 4 * i;
  HOSTCORE_EACH(lane, 4 / kSize) {
    const Bits bit = first_bits << lane * kSize;
    on |= (Bits)((repeated(own) & bit) == bit) & ~0U >> (32 - 8 * kSize) << 8 * kSize * lane;
  }
  return (a & on) | (b & ~on);
}

// The top bit of each byte.
HOSTCORE_INLINE std::uint32_t top_bits(Bits value) {
#if defined(__AVX2__)
  return __builtin_ia32_pmovmskb256((Of<char>)value);
#elif defined(__SSE2__)
  return __builtin_ia32_pmovmskb128((Of<char>)value);
#else
  const Of<std::uint64_t> tops = (Of<std::uint64_t>)value & 0x8080808080808080;
  return tops[0] * 0x0002040810204081 >> 56 | tops[1] * 0x0002040810204081 >> 56 << 8;
#endif
}

// Also true if infinities of both signs meet in one column.
HOSTCORE_INLINE bool may_hold_nan(const Stored* lanes) {
  Floats even = (Floats)lanes[0], odd = (Floats)lanes[1];
  HOSTCORE_EACH(i, kCount / 2 - 1) {
    even += (Floats)lanes[2 * i + 2];
    odd += (Floats)lanes[2 * i + 3];
  }
  const Floats sum = even + odd;
  return top_bits((Bits)(sum != sum)) != 0;  // NOLINT(misc-redundant-expression)
}

HOSTCORE_INLINE Bits without_subnormals(Bits floats) {
  return floats & ~((Bits)((floats & 0x7F800000) == 0) >> 1);
}

#if defined(__AVX2__) && defined(__FMA__)
inline constexpr bool kFuses = true;
HOSTCORE_INLINE Floats fused(Floats a, Floats b, Floats c) {
  // Newer versions of clang have no built-in for this, or for widening halves.
  asm("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
#else
inline constexpr bool kFuses = false;
Floats fused(Floats a, Floats b, Floats c);
#endif

// Between a vector of 16-bit floats and two of floats. Narrowing is to nearest even, and takes no
// NaN. On x86, the conversions of halves may run only on a processor that has F16C.
template <class T, int kWhich>
HOSTCORE_INLINE Bits widened(Bits dense) {
  if constexpr (dtype_of<T> == DType::BFloat16) {
    return Shuffle<2, kWhich>::in_turns(Bits{}, dense);
  } else {
#if defined(__AVX2__) && defined(__F16C__)
    const Of<int, 16> halves = __builtin_ia32_vextractf128_si256((Of<int>)dense, kWhich);
    Bits floats;
    asm("vcvtph2ps %1, %0" : "=x"(floats) : "x"(halves));
    return floats;
#elif defined(__SSE2__) && !defined(__AVX2__)
    Bits floats = Shuffle<8, kWhich>::in_turns(dense, dense);
    asm volatile("vcvtph2ps %0, %0" : "+x"(floats));
    return floats;
#endif
  }
}

template <class T>
HOSTCORE_INLINE Bits narrowed(Bits low, Bits high) {
  if constexpr (dtype_of<T> == DType::BFloat16) {
    return Shuffle<2, 1>::every_other(low + 0x7FFF + (low >> 16 & 1),
                                      high + 0x7FFF + (high >> 16 & 1));
  } else {
#if defined(__AVX2__) && defined(__F16C__)
    const auto first = (Of<int, 16>)__builtin_ia32_vcvtps2ph256((Floats)low, 0);
    const auto second = (Of<int, 16>)__builtin_ia32_vcvtps2ph256((Floats)high, 0);
#ifdef __clang__
    return (Bits)__builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    return (Bits)__builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si(first), second, 1);
#endif
#elif defined(__SSE2__) && !defined(__AVX2__)
    asm volatile("vcvtps2ph $0, %0, %0\n\tvcvtps2ph $0, %1, %1" : "+x"(low), "+x"(high));
    return Shuffle<8, 0>::in_turns(low, high);
#endif
  }
}

#if defined(__AVX2__) ? defined(__F16C__) : defined(__SSE2__)
inline constexpr bool kConvertsHalves = true;
#else
inline constexpr bool kConvertsHalves = false;
#endif

}  // namespace hostcore::detail::vectors
