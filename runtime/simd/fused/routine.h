#pragma once

#include <span>

#include "simd/fused/formula.h"

namespace hostcore::simd {

// A formula's machine code. It is shared by all threads, and lasts as long as the process.
struct Routine {
  // There is at least one block. Null if the formula could not be compiled: for SSE2, or if the
  // host allows no new code.
  void (*code)(Frame* frame, std::size_t blocks, const TermData* data) = nullptr;
  Outline outline;
  std::span<const Term> terms;
};

// Compiles it when it is first asked for. This takes a lock, so keep what it returns.
const Routine& routine_for(const Formula& formula);

}  // namespace hostcore::simd
