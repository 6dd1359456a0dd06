#pragma once

#include "simd/eight.h"
#include "simd/float_ops.h"

// The forms in which Mmad multiplies. A word of 32 bits holds one float, or several integers that
// follow each other along K, and one instruction adds the products of two words to a sum.
//
// A packing makes words of elements: `along` eight from one line, and `across` sixteen from as many
// lines that lie side by side.
namespace hostcore::simd::HOSTCORE_ISA {

#if defined(__FMA__) || defined(__aarch64__)
inline constexpr bool kHasFma = true;
#else
inline constexpr bool kHasFma = false;
#endif

using Bytes = std::uint8_t __attribute__((vector_size(16)));

// Elements of `kSize` bytes from a and b in turn.
template <std::size_t kSize>
inline void zip(Bytes a, Bytes b, Bytes* out) {
#if defined(__aarch64__)
  const uint16x8_t x = vreinterpretq_u16_u8(a), y = vreinterpretq_u16_u8(b);
  out[0] = kSize == 1 ? vzip1q_u8(a, b) : vreinterpretq_u8_u16(vzip1q_u16(x, y));
  out[1] = kSize == 1 ? vzip2q_u8(a, b) : vreinterpretq_u8_u16(vzip2q_u16(x, y));
#else
  const auto x = reinterpret_cast<__m128i>(a), y = reinterpret_cast<__m128i>(b);
  out[0] = reinterpret_cast<Bytes>(kSize == 1 ? _mm_unpacklo_epi8(x, y) : _mm_unpacklo_epi16(x, y));
  out[1] = reinterpret_cast<Bytes>(kSize == 1 ? _mm_unpackhi_epi8(x, y) : _mm_unpackhi_epi16(x, y));
#endif
}

inline Bytes load_bytes(const std::uint8_t* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

template <class T>
struct AsFloats {
  static constexpr std::size_t kDepth = 1;
  static constexpr std::size_t kBits = sizeof(T) * 8;

  static void along(float* to, const std::uint8_t* from) {
    if constexpr (std::is_same_v<T, BFloat16>) {
      Bytes wide[2];
      zip<2>(Bytes{}, load_bytes(from), wide);
      std::memcpy(to, &wide[0], sizeof(Bytes));
      std::memcpy(to + 4, &wide[1], sizeof(Bytes));
    } else {
      store_eight(reinterpret_cast<std::uint8_t*>(to), load_eight(from, T{}), float{});
    }
  }
  static void across(float* to, const std::uint8_t* from, std::size_t /*depth_step*/) {
    if constexpr (std::is_same_v<T, BFloat16>) {
      for (std::size_t i = 0; i < 16; i += Floats::size)
        load_bfloats(from + 2 * i).store_aligned(to + i);
    } else {
      along(to, from);
      along(to + 8, from + 8 * sizeof(T));
    }
  }
};

// Bytes of type T, each widened to half a word.
template <class T>
struct AsPairs {
  static constexpr std::size_t kDepth = 2;
  static constexpr std::size_t kBits = 8;

  static void along(float* to, const std::uint8_t* from) { widen(to, load_bytes(from)); }
  static void across(float* to, const std::uint8_t* from, std::size_t depth_step) {
    Bytes pairs[2];
    zip<1>(load_bytes(from), load_bytes(from + depth_step), pairs);
    widen(to, pairs[0]);
    widen(to + 8, pairs[1]);
  }

 private:
  static void widen(float* to, Bytes bytes) {
#if defined(__AVX2__)
    const auto narrow = reinterpret_cast<__m128i>(bytes);
    const __m256i wide =
        std::is_signed_v<T> ? _mm256_cvtepi8_epi16(narrow) : _mm256_cvtepu8_epi16(narrow);
#else
    Bytes wide[2];
    zip<1>(bytes, std::is_signed_v<T> ? reinterpret_cast<Bytes>(bytes > 127) : Bytes{}, wide);
#endif
    std::memcpy(to, &wide, sizeof(wide));
  }
};

// Bytes as they are, but with kAdded added to each.
template <std::uint8_t kAdded>
struct AsQuads {
  static constexpr std::size_t kDepth = 4;
  static constexpr std::size_t kBits = 8;

  static void along(float* to, const std::uint8_t* from) {
    put(to, load_bytes(from));
    put(to + 4, load_bytes(from + 16));
  }
  static void across(float* to, const std::uint8_t* from, std::size_t depth_step) {
    Bytes first[2], second[2], quads[4];
    zip<1>(load_bytes(from), load_bytes(from + depth_step), first);
    zip<1>(load_bytes(from + 2 * depth_step), load_bytes(from + 3 * depth_step), second);
    zip<2>(first[0], second[0], quads);
    zip<2>(first[1], second[1], quads + 2);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) put(to + 4 * i, quads[i]);
  }

 private:
  static void put(float* to, Bytes bytes) {
    bytes += kAdded;
    std::memcpy(to, &bytes, sizeof(bytes));
  }
};

// Nibbles are only ever given in fractals, so they need no `across`.
struct NibblesAsPairs {
  static constexpr std::size_t kDepth = 2;
  static constexpr std::size_t kBits = 4;

  static void along(float* to, const std::uint8_t* from) {
    std::int16_t parts[16];
    for (std::size_t i = 0; i < 16; ++i)
      parts[i] = static_cast<std::int16_t>(((from[i / 2] >> i % 2 * 4 & 0xF) ^ 8) - 8);
    std::memcpy(to, parts, sizeof(parts));
  }
};

// Each of these adds a's products with b to the sums. Integers travel in Floats, as their bits.
struct FusedProducts {
  static Floats add(Floats a, Floats b, Floats sums) { return fused_multiply_add(a, b, sums); }
};

// For halves, whose products are exact in float, on a host that has no fused instruction.
struct ExactProducts {
  static Floats add(Floats a, Floats b, Floats sums) { return a * b + sums; }
};

struct PairProducts {
  static Floats add(Floats a, Floats b, Floats sums) {
    const Shorts x = bits_as<std::int16_t>(a);
    const Shorts y = bits_as<std::int16_t>(b);
#if defined(__AVX512F__)
    const Ints products = _mm512_madd_epi16(x, y);
#elif defined(__AVX2__)
    const Ints products = _mm256_madd_epi16(x, y);
#elif defined(__aarch64__)
    const Ints products =
        vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
#else
    const Ints products = _mm_madd_epi16(x, y);
#endif
    sums = bits_as<float>(bits_as<std::int32_t>(sums) + products);
    // Or g++ regroups the additions, and runs out of registers.
#if defined(__aarch64__)
    asm("" : "+w"(sums.data));
#else
    asm("" : "+v"(sums.data));
#endif
    return sums;
  }
};

// VNNI, AVX-VNNI or ARM's dot product. It is written as assembly because the rest of the file must
// run on hosts that lack it. x86 takes b as unsigned, so b is packed with kAddedToB added.
#if defined(__AVX2__) || defined(__aarch64__)
#define HOSTCORE_HAS_QUAD_PRODUCTS
struct QuadProducts {
#if defined(__aarch64__)
  static constexpr std::uint8_t kAddedToB = 0;
#else
  static constexpr std::uint8_t kAddedToB = 128;
#endif

  static Floats add(Floats a, Floats b, Floats sums) {
#if defined(__AVX512F__)
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.data) : "v"(b.data), "v"(a.data));
#elif defined(__AVX2__)
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.data) : "x"(b.data), "x"(a.data));
#else
    asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
        : "+w"(sums.data)
        : "w"(b.data), "w"(a.data));
#endif
    return sums;
  }
};
#endif

}  // namespace hostcore::simd::HOSTCORE_ISA
