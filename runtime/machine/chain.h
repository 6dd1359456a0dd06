#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "machine/pass.h"

namespace hostcore {

// Long element-wise instructions that have been checked, and whose results UB is still owed.
//
// A step runs when its result is needed, in one Pass with the steps that it came from. A reduction
// or a copy to GM takes the result as it is computed, so most are overwritten without ever having
// been stored. Whatever else touches memory says so first, through the `before` calls.
//
// The operands in UB are kept as regions that share no bytes. So steps meet only lane for lane, and
// a result can be stored in the same pass as the steps that still read what it replaces.
class Chain {
 public:
  // Below this, the bookkeeping costs more than the stores that it saves.
  static constexpr std::uint32_t kLeastLanes = 2048;

  // Halves or bfloat16s in memory.
  struct Narrow {
    const std::uint8_t* start = nullptr;
    DType type = DType::Opaque;
  };

  Chain(Lookahead& lookahead, FusedLoop& fused) : pass_(steps_, lookahead, fused) {}

  bool is_empty() const { return owed_ == 0; }
  // Drops every step. What was learnt about a kernel is kept for the launch's next core.
  void reset(bool is_same_launch);

  // Its operands coincide or lie apart, and its dst has lanes of whole bytes.
  void add(const LaneStep& step);

  void before_read(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Read, {start, start + bytes});
  }
  // For writing some of the bytes, or reading and writing them.
  void before_write(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Write, {start, start + bytes});
  }
  // For writing them all. Call it after before_read for the same instruction's sources.
  void before_overwrite(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Overwrite, {start, start + bytes});
  }
  void before_gm_write(const std::uint8_t* start, std::uint64_t bytes);
  void store_all() {
    if (!is_empty()) store(owed_);
  }

  // If the bytes are the start of an owed result, sends them to the outlet. A fold's are floats.
  // If it returns false, the caller reads them as it would any others.
  bool send(const std::uint8_t* start, std::uint64_t bytes, Outlet outlet);
  // If the bytes are owed nothing but a widening to float, what that reads. It is as quick to read.
  Narrow widened_from(const std::uint8_t* start, std::uint64_t bytes) const;

 private:
  enum class Access : std::uint8_t { Read, Write, Overwrite };

  struct Bytes {
    bool meets(Bytes other) const { return begin < other.end && other.begin < end; }

    const std::uint8_t* begin;
    const std::uint8_t* end;
  };

  struct Region {
    Bytes bytes;          // null, if the entry is free
    StepSet readers;      // of what the memory holds now
    std::uint32_t lanes;  // 0 once the start has been overwritten
    std::uint8_t owner;   // the step whose result it is owed, if any
  };

  // What the chain knows of a step besides how to run it.
  struct Notes {
    StepSet needs;        // itself, its makers, and theirs
    Region* region;       // of its dst, while that is owed
    std::uint32_t depth;  // of the longest line of makers
  };

  std::span<Region> regions() { return {regions_.data(), region_count_}; }
  Region& region_of(Bytes bytes, std::uint32_t lanes, Access access);
  Region& add_region(Bytes bytes, std::uint32_t lanes, Access access);
  void make_room();

  StepSet needs_of(StepSet set) const;
  StepSet resting_on(StepSet steps) const;
  bool fuses(const LaneStep& step) const;
  void note_makers(unsigned step);
  // Alike for the same instruction on each tile.
  std::size_t hash_of(unsigned step) const;

  void prepare(Access access, Bytes bytes);
  void resolve_conflicts(Access access, Bytes bytes);
  void store(StepSet set);
  StepSet choose_stores(StepSet needed, StepSet required);
  void run(StepSet needed, StepSet stored, std::uint32_t lanes, Outlet outlet);
  void read_from_memory(StepSet stored);

  StepSet owed_ = 0;
  StepSet slow_ = 0;      // their own operations are slow
  StepSet unfused_ = 0;   // they need their own loops
  StepSet partial_ = 0;   // the start of their dst has been overwritten
  StepSet unstored_ = 0;  // they have run while owed, and were not stored
  StepSet rerun_ = 0;     // the same, twice
  unsigned next_ = 0;     // steps take their places in turn, so this is also the oldest
  unsigned accesses_since_step_ = 0;
  std::size_t region_count_ = 0;
  std::array<Region, 24> regions_;
  // By hash_of, the steps that had to run again, and from then on are stored when they first run.
  std::bitset<1024> worth_storing_;
  std::array<Notes, kMostLaneSteps> notes_;
  Pass::Steps steps_;
  Pass pass_;
};

}  // namespace hostcore
