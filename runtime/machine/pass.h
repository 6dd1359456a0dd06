#pragma once

#include <cstdint>
#include <vector>

#include "simd/fused/routine.h"

namespace hostcore {

// A Run of the ledger's in the form that executes: dense lanes, or one column of several rows.
//
// Lane i of a term depends only on lane i of the terms before it, and so the bits are those of one
// instruction after another.
struct Pass {
  // A word of `data` that changes from one issue of a call to the next.
  struct Patch {
    std::uint64_t* word;
    const std::uint64_t* given;
    std::uint64_t addend;
  };

  bool is_column() const { return rows > 1; }

  std::vector<Patch> patches;
  std::vector<simd::TermData> data;
  std::uint32_t lanes;  // in each row
  std::uint32_t rows;
  std::uint32_t outlet_offset;  // in bytes, from the start of what is sent
  std::uint64_t unfused;        // a bit for each term that needs its own loop
  bool prefetches;              // the next tiles
  simd::Outline outline;        // without its prefetches
  // The routine that it last ran, whose outline may differ in those.
  const simd::Routine* routine = nullptr;
  std::vector<simd::Term> terms;
  std::vector<const simd::LaneLoop*> loops;
};

}  // namespace hostcore
