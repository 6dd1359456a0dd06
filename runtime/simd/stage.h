#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/lane_loop.h"
#include "simd/per_isa.h"

// Runs several float instructions on a block of lanes that stays in the host's registers.
//
// A program is an array of stages. Each does one thing to the block, such as loading it, adding an
// operand or storing it, and then jumps to the next. The last goes back for the next block.
namespace hostcore::simd {

// Where an operand's lanes are. A mask that is not all ones makes a short buffer serve any lane.
struct Place {
  std::uint8_t* at(std::size_t lane, std::size_t bits) const {
    return reinterpret_cast<std::uint8_t*>(base + (lane & lane_mask) * bits / 8);
  }
  template <class T>
  std::uint8_t* at(std::size_t lane) const {
    return reinterpret_cast<std::uint8_t*>(base + (lane & lane_mask) * sizeof(T));
  }
  bool operator==(const Place&) const = default;

  std::uintptr_t base;
  std::size_t lane_mask;
};

[[gnu::always_inline]] inline Place in_memory(const void* start) {
  return {reinterpret_cast<std::uintptr_t>(start), SIZE_MAX};
}

// The address of a pointer to a function, whose type has the instruction set's vectors in it.
using StageCode = const void*;

struct Stage {
  StageCode code;
  std::uint64_t scalar;
  Place operands[3];  // src0, src1 and the old dst; one that moves the block has only the first
};

// Fills in the stage at `next`, and returns the place after it.
[[gnu::always_inline]] inline Stage* add_stage(Stage* next, StageCode code, Place place,
                                               std::uint64_t scalar = 0) {
  next->code = code;
  next->scalar = scalar;
  next->operands[0] = place;
  return next + 1;
}

// A whole program that only loads and folds, as one loop with a round for each block.
using FoldLoop = void (*)(std::uint8_t* folded, const std::uint8_t* src, std::size_t lanes,
                          Prefetching ahead);

// How one row of the table of element-wise operations joins a program.
struct Fusion {
  enum class Kind : std::uint8_t {
    Cheap,  // doing it again costs less than storing its result
    Slow,
    // One that would hand on a NaN's own bits, so its source must be a stage's result.
    OnBits,
    Widening,   // by_held[0] loads the block
    Narrowing,  // by_held stores it, in the four ways of StageKit
  };

  Kind kind;
  // Indexed by a bit for each operand that the block holds. The others come from memory.
  StageCode by_held[8];
  const FoldLoop* fold_loops = nullptr;  // of a widening, in the order of Fold
};

// The stages that belong to no row. They work on floats.
struct StageKit {
  static constexpr std::uint32_t kLongestBlock = 128;
  static constexpr unsigned kStreams = 1;  // past the cache
  static constexpr unsigned kTwice = 2;    // to the second operand too

  std::uint32_t block_lanes;
  // `first` and `end` are lanes, a whole number of blocks apart.
  void (*run)(const Stage* program, std::size_t first, std::size_t end);
  StageCode load;
  StageCode divide_by_scalar;
  // Indexed by the bits above. Unless it streams, it prefetches the scalar's bytes ahead.
  StageCode stores[4];
  // In the order of Fold, each stores one value for every eight lanes. A sum is that of eight
  // neighbours, by a tree of pairs. An extreme is of any eight, and may have a zero's sign wrong.
  StageCode folds[3];
  const FoldLoop* fold_loops;
  // For 1, 2, 4 and 8 cache lines, which move on by the scalar's bytes with each block. Those in
  // the second row also end the program.
  StageCode prefetches[2][4];
  // Ends a program.
  StageCode again;
  // For results that no stage stores. Any alignment will do.
  void (*stream_copy)(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes);
};

}  // namespace hostcore::simd

namespace hostcore {
HOSTCORE_DECLARE_PER_ISA(const StageKit& stage_kit());
}  // namespace hostcore
