#pragma once

#include "hostcore/half.h"
#include "simd/halves.h"

// Eight floats on every instruction set, with the shuffles that a tree of adjacent pairs needs.
// They are two quads, since shuffles within a quad are the cheap ones.
namespace hostcore::simd::HOSTCORE_ISA {

#if defined(__AVX2__)
inline constexpr std::size_t kParts = 1;
#else
inline constexpr std::size_t kParts = 2;
#endif

using Part = float __attribute__((vector_size(32 / kParts)));
using PartBits = std::int32_t __attribute__((vector_size(32 / kParts)));

struct Eight {
  Part part[kParts];
};

// Lane i of `left` and of `right` are neighbours.
struct Neighbours {
  Eight left;
  Eight right;
};

#if defined(__AVX2__)

template <class Function>
inline Eight each(Eight a, Eight b, Function function) {
  return {function(a.part[0], b.part[0])};
}

// Within each quad: the two pairs of a, then those of b.
inline Neighbours pair_lanes(Eight a, Eight b) {
  return {{_mm256_shuffle_ps(a.part[0], b.part[0], 0x88)},
          {_mm256_shuffle_ps(a.part[0], b.part[0], 0xDD)}};
}

// The two quads of a, then those of b.
inline Neighbours pair_quads(Eight a, Eight b) {
  return {{_mm256_blend_ps(a.part[0], b.part[0], 0xF0)},
          {_mm256_permute2f128_ps(a.part[0], b.part[0], 0x21)}};
}

// Puts the results of pair_lanes in order: a's four, then b's.
inline Eight in_order(Eight a) {
  return {_mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(a.part[0]), 0xD8))};
}

inline Eight load_eight(const std::uint8_t* from, Half /*type*/) {
  return {_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))};
}

inline void store_eight(std::uint8_t* to, Eight a, Half /*type*/) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm256_cvtps_ph(a.part[0], _MM_FROUND_TO_NEAREST_INT));
}

inline Eight rounded(Eight a, Half /*type*/) {
  return {_mm256_cvtph_ps(_mm256_cvtps_ph(a.part[0], _MM_FROUND_TO_NEAREST_INT))};
}

#else

template <class Function>
inline Eight each(Eight a, Eight b, Function function) {
  return {function(a.part[0], b.part[0]), function(a.part[1], b.part[1])};
}

inline Neighbours pair_lanes(Eight a, Eight b) {
  return {each(a, b,
               [](Part x, Part y) {
                 return Part{x[0], x[2], y[0], y[2]};
               }),
          each(a, b, [](Part x, Part y) {
            return Part{x[1], x[3], y[1], y[3]};
          })};
}

inline Neighbours pair_quads(Eight a, Eight b) {
  return {{a.part[0], b.part[0]}, {a.part[1], b.part[1]}};
}

inline Eight in_order(Eight a) {
  const Part x = a.part[0];
  const Part y = a.part[1];
  return {Part{x[0], x[1], y[0], y[1]}, Part{x[2], x[3], y[2], y[3]}};
}

inline Eight load_eight(const std::uint8_t* from, Half /*type*/) {
  const FloatPair pair = load_halves(from);
  return {reinterpret_cast<Part>(pair.low.data), reinterpret_cast<Part>(pair.high.data)};
}

inline void store_eight(std::uint8_t* to, Eight a, Half /*type*/) {
  using Register = Floats::register_type;
  store(to, to_halves({Floats(reinterpret_cast<Register>(a.part[0])),
                       Floats(reinterpret_cast<Register>(a.part[1]))}));
}

inline Eight rounded(Eight a, Half type) {
  std::uint8_t halves[16];
  store_eight(halves, a, type);
  return load_eight(halves, type);
}

#endif

inline Eight load_eight(const std::uint8_t* from, float /*type*/) {
  Eight a;
  for (std::size_t i = 0; i < kParts; ++i) {
    std::memcpy(&a.part[i], from + i * sizeof(Part), sizeof(Part));
  }
  return a;
}

inline void store_eight(std::uint8_t* to, Eight a, float /*type*/) {
  for (std::size_t i = 0; i < kParts; ++i) {
    std::memcpy(to + i * sizeof(Part), &a.part[i], sizeof(Part));
  }
}

inline Eight rounded(Eight a, float /*type*/) { return a; }

}  // namespace hostcore::simd::HOSTCORE_ISA
