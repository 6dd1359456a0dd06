#pragma once

#include "simd/block.h"

// The first three levels of a reduction, which turn a block of simd/stage.h into one vector.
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

inline Floats sum_block(const Block& block) {
  const auto four = [&](std::size_t i) {
    return add_pairs(add_pairs(block.part[i], block.part[i + 1]),
                     add_pairs(block.part[i + 2], block.part[i + 3]));
  };
  return add_quads(four(0), four(4));
}

template <Floats (*kPick)(Floats, Floats)>
Floats pick_from_block(const Block& block) {
  const auto four = [&](std::size_t i) {
    return kPick(kPick(block.part[i], block.part[i + 1]),
                 kPick(block.part[i + 2], block.part[i + 3]));
  };
  return nans_among(block).mark(kPick(four(0), four(4)));
}

template <class T, Floats (*kFold)(const Block&)>
[[gnu::flatten]] void load_and_fold(std::uint8_t* folded, const std::uint8_t* src,
                                    std::size_t lanes, Prefetching ahead) {
  constexpr std::size_t kBytes = kBlockLanes * sizeof(T);
  for (const std::uint8_t* end = src + lanes * sizeof(T); src != end;
       src += kBytes, folded += kVectorBytes, ahead.next += ahead.pace) {
    prefetch_some<kBytes / kCacheLineBytes>(ahead.next);
    Block block;
    read_block<T>(block, src);
    store(folded, kFold(block));
  }
}

template <class T>
inline constexpr FoldLoop kFoldLoops[] = {load_and_fold<T, sum_block>,
                                          load_and_fold<T, pick_from_block<host_max>>,
                                          load_and_fold<T, pick_from_block<host_min>>};

template <class Src>
inline constexpr Fusion kWidening{
    Fusion::Kind::Widening, {&kStage<load_block<Src>>}, kFoldLoops<Src>};

}  // namespace hostcore::simd::HOSTCORE_ISA
