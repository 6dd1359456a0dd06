#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "hostcore/isa.h"
#include "simd/lane_loop.h"

// Several element-wise instructions as one loop of machine code, whose values stay in registers.
//
// A Formula says what the loop computes, and a Frame on which memory and scalars. The loop takes a
// block of eight vectors at a time, and gives the bits of the instructions' own loops.
namespace hostcore::simd {

inline constexpr std::size_t kMostTerms = 64;
inline constexpr std::size_t kMostPrefetches = 4;
inline constexpr std::uint32_t kBlockVectors = 8;
inline constexpr std::uint32_t kMostVectorLanes = 16;
inline constexpr std::uint32_t kLongestBlock = kBlockVectors * kMostVectorLanes;

constexpr std::uint32_t vector_lanes_of(Isa isa) {
  return isa == Isa::Avx512 ? 16 : isa == Isa::Avx2 ? 8 : 4;
}

// What becomes of the last term's result, besides being stored.
enum class Ending : std::uint8_t {
  // Sums of eight neighbours each, by a tree of pairs, of the floats before any last narrowing.
  Sum,
  // They update two vectors of running extremes, in which a zero may get the wrong sign.
  Max,
  Min,
  Copy,
  FarCopy,  // to lines that are probably not in the core's own caches
  Stream,   // past the cache, to whole cache lines
  None,
};

constexpr bool folds(Ending ending) { return ending < Ending::Copy; }
constexpr bool copies(Ending ending) { return !folds(ending) && ending != Ending::None; }

// How far ahead a far copy prefetches, in bytes.
inline constexpr std::uint32_t kStoreLead = 2048;

// One instruction, which has a Fusion. Its operands are src0, src1 and the old dst.
struct Term {
  static constexpr std::uint8_t kInMemory = 0xFF;  // or unused
  static constexpr std::uint8_t kScalar = 0xFE;

  detail::LaneKey key{{}, {}, {}};
  std::array<std::uint8_t, 3> makers;  // an earlier term, or one of the above
  bool is_stored;
};

struct Formula {
  struct Outline {
    std::uint32_t count;  // of terms
    Isa isa;
    Ending ending;
    std::uint8_t prefetches;
    std::uint8_t lines_each;  // that a prefetch takes for each block
  };

  Outline outline;
  std::array<Term, kMostTerms> terms;
};

struct TermData {
  std::uint8_t* dst;
  std::array<const std::uint8_t*, 3> reads;  // null if unused
  std::uint64_t scalar;
};

// A run leaves `ahead` ready for the next, and may spoil every other pointer.
struct Frame {
  static constexpr std::size_t kSpareVectors = 128;

  std::uint8_t* outlet;  // for the ending
  std::array<Prefetching, kMostPrefetches> ahead;
  std::array<TermData, kMostTerms> terms;
  alignas(kCacheLineBytes) float spare[kSpareVectors][kMostVectorLanes];
};

}  // namespace hostcore::simd
