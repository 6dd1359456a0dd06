#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "hostcore/isa.h"
#include "simd/lane_loop.h"

// Several element-wise instructions as one loop of machine code, whose values stay in registers.
//
// A Formula says what the loop computes, and TermData on which memory and scalars. It gives the
// bits of the instructions' own loops. It takes a block at a time: eight vectors of consecutive
// lanes, or one row of a column.
namespace hostcore::simd {

inline constexpr std::size_t kMostTerms = 64;
inline constexpr std::size_t kMostPrefetches = 4;
inline constexpr std::uint32_t kBlockVectors = 8;
inline constexpr std::uint32_t kMostVectorLanes = 16;
inline constexpr std::uint32_t kLongestBlock = kBlockVectors * kMostVectorLanes;
inline constexpr std::uint32_t kColumnLanes = 64;

constexpr std::uint32_t vector_lanes_of(Isa isa) {
  return isa == Isa::Avx512 ? 16 : isa == Isa::Avx2 ? 8 : 4;
}

// What becomes of the last term's result, besides being stored.
enum class Ending : std::uint8_t {
  // Sums of eight neighbours each, by a tree of pairs, of the floats before any last narrowing.
  Sum,
  // They update a vector of running extremes, in which a zero may get the wrong sign.
  Max,
  Min,
  Copy,
  FarCopy,  // to lines that are probably not in the core's own caches
  Stream,   // past the cache, to whole cache lines
  None,
};

constexpr bool folds(Ending ending) { return ending < Ending::Copy; }
constexpr bool copies(Ending ending) { return !folds(ending) && ending != Ending::None; }

// How far ahead a far copy of consecutive lanes prefetches, in bytes. A column's fetches the next.
inline constexpr std::uint32_t kStoreLead = 2048;

// One instruction, which has a Fusion. Its operands are src0, src1 and the old dst.
struct Term {
  static constexpr std::uint8_t kInMemory = 0xFF;  // or unused
  static constexpr std::uint8_t kScalar = 0xFE;
  static constexpr std::uint8_t kOneBlock = 0xFD;  // in memory, where a column's row is 32 bytes

  auto operator<=>(const Term&) const = default;

  std::uint32_t key;  // a LaneKey's index
  // An earlier term, or one of the above.
  std::array<std::uint8_t, 3> makers{kInMemory, kInMemory, kInMemory};
  bool is_stored = false;
  std::array<std::uint32_t, 3> pitches{};  // in a column, of the operands in memory and so of dst
};

struct Prefetches {
  auto operator<=>(const Prefetches&) const = default;

  std::uint32_t count = 0;
  std::uint32_t lines_each = 0;  // for each block
};

struct Outline {
  auto operator<=>(const Outline&) const = default;

  std::uint32_t outlet_pitch = 0;  // of a column, whose ending is no fold
  std::uint8_t count = 0;          // of terms
  Isa isa = Isa::Sse2;
  Ending ending = Ending::None;
  bool is_column = false;
  Prefetches prefetches;
};

struct Formula {
  std::span<const Term> terms() const { return {first, outline.count}; }

  Outline outline;
  const Term* first;
};

// Addresses, and a scalar's bits.
struct TermData {
  std::uint64_t dst;
  std::array<std::uint64_t, 3> reads;
  std::uint64_t scalar;
};

// A routine's other arguments, and its working memory. A run leaves `ahead` ready for the next.
struct Frame {
  static constexpr std::size_t kSpareVectors = 128;

  std::uint64_t outlet;  // for the ending
  std::array<Prefetching, kMostPrefetches> ahead;
  std::array<std::uint64_t, 4 * kMostTerms + 1> pointers;  // those that have no register
  alignas(kCacheLineBytes) float spare[kSpareVectors][kMostVectorLanes];
};

}  // namespace hostcore::simd
