#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "simd/fused/routine.h"

// What the Planner gives a Chain. It is shared by all cores, so its addresses count from the start
// of UB, and whatever else a core has of its own is found among that core's words. The first word
// is where its UB starts, and each kept issue of a call has those of a Given.
namespace hostcore {

// What differs from one issue of a DeferredCall to the next.
struct Given {
  std::uint64_t scalar;
  std::array<std::uint64_t, 2> shifts;  // from each source's address in UB to where it is read
};

// A Run of the ledger's in the form that executes: dense lanes, or one column of several rows.
//
// Lane i of a term depends only on lane i of the terms before it, and so the bits are those of one
// instruction after another.
struct Pass {
  // A part of the terms' TermData, which is one of the core's words and so much more.
  struct Argument {
    std::uint32_t offset;  // in bytes
    std::uint32_t word;
    std::uint32_t addend;
  };

  bool is_column() const { return rows > 1; }

  std::vector<Argument> arguments;
  std::uint32_t lanes;  // in each row
  std::uint32_t rows;
  std::uint32_t outlet_offset;  // in bytes, from the start of what is sent
  bool prefetches;              // the next tiles
  std::uint64_t unfused;        // a bit for each term that needs its own loop
  simd::Outline outline;        // without its prefetches
  // The routines that it last ran, without prefetches and with. Any thread may change them.
  mutable std::array<const simd::Routine*, 2> routines{};
  std::vector<simd::Term> terms;
  std::vector<const simd::LaneLoop*> loops;
};

struct ByteRange {
  std::uint64_t begin;
  std::uint64_t end;
};

// Bytes of the host's, once the core's word is added to both ends.
struct ShiftedRange {
  std::uint32_t word;
  ByteRange bytes;
};

// A ledger that has occurred.
struct ChainState {
  // In order. They cover what is owed, and then also what the steps read of UB.
  std::vector<ByteRange> owed;
  std::vector<ByteRange> touched;
  std::vector<ShiftedRange> views;
};

// Something other than a call that happens to a chain.
enum class Access : std::uint8_t { Read, Write, Overwrite, Send, FindWidening, StoreAll, Clear };

// Tells a call from every other with another DeferredCall, or an access from every other. Only a
// call's first word is not 0, and that also tells whether it has strides.
struct ChainEvent {
  auto operator<=>(const ChainEvent&) const = default;

  std::array<std::uint64_t, 5> words;
  std::array<std::uint64_t, 3> strides{};
};

// Where an event leads from one state, and by which passes.
struct Move {
  const ChainState* from;
  ChainEvent event;
  const ChainState* next;
  // For a call: the first word of its Given, and how many bytes its dst and its sources span.
  std::uint32_t given;
  std::array<std::uint32_t, 3> reaches;
  bool empties;  // nothing is owed afterwards
  bool is_sent;
  std::vector<Pass> passes;
  // If the bytes are owed only a widening: the type of what that reads, and where it is.
  std::optional<DType> narrow_type;
  ShiftedRange narrow;
  std::uint32_t word_count;  // that a core needs from here on
};

}  // namespace hostcore
