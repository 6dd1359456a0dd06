#pragma once

#include "simd/fused/formula.h"
#include "simd/loop.h"

// The first three levels of a sum, which turn a block of eight vectors into one.
namespace hostcore::simd::HOSTCORE_ISA {

// Within each quad: the sums of a's two pairs, then those of b's.
inline Floats add_pairs(Floats a, Floats b) {
#if defined(__AVX512F__)
  return _mm512_shuffle_ps(a, b, 0x88) + _mm512_shuffle_ps(a, b, 0xDD);
#elif defined(__AVX2__)
  return _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xDD);
#elif defined(__aarch64__)
  return vpaddq_f32(a, b);
#else
  return _mm_shuffle_ps(a, b, 0x88) + _mm_shuffle_ps(a, b, 0xDD);
#endif
}

// Lane i of a quad of `a` has the sum of that quad of vector i, and `b` goes on from vector 4.
inline Floats add_quads(Floats a, Floats b) {
#if defined(__AVX512F__)
  const __m512i order = _mm512_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
  return _mm512_permutexvar_ps(order,
                               _mm512_shuffle_f32x4(a, b, 0x88) + _mm512_shuffle_f32x4(a, b, 0xDD));
#elif defined(__AVX2__)
  return _mm256_blend_ps(a, b, 0xF0) + _mm256_permute2f128_ps(a, b, 0x21);
#else
  return add_pairs(a, b);
#endif
}

inline constexpr std::size_t kBlockLanes = kBlockVectors * Floats::size;

// Puts in order the sums of each four neighbours, which add_pairs twice over has dealt to the
// quads.
inline Floats from_quads(Floats sums) {
#if defined(__AVX512F__)
  return _mm512_permutexvar_ps(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), sums);
#elif defined(__AVX2__)
  return _mm256_permutevar8x32_ps(sums, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#else
  return sums;
#endif
}

template <class T>
Floats sum_block(const std::uint8_t* from) {
  if constexpr (std::is_same_v<T, BFloat16>) {
    // Each word holds a pair, which takes no shuffle to add.
    const auto two = [&](std::size_t i) {
      const Ints words = load<std::int32_t>(from + i * kVectorBytes);
      return bits_as<float>(words << 16) + bits_as<float>(words & Ints(~0xFFFF));
    };
    return from_quads(add_pairs(add_pairs(two(0), two(1)), add_pairs(two(2), two(3))));
  } else {
    const auto two = [&](std::size_t i) {
      const StepOfLanes<float> step = Lanes<T>::read(from + i * kStep * sizeof(T));
      return add_pairs(step.part[0], step.part[1]);
    };
    return add_quads(add_pairs(two(0), two(1)), add_pairs(two(2), two(3)));
  }
}

}  // namespace hostcore::simd::HOSTCORE_ISA
