#pragma once

#include <cstdint>
#include <string>

#include "hostcore/detail/scalar.h"
#include "hostcore/gm.h"

namespace hostcore {
namespace detail {

// A GM buffer as one launch knows it. The default stands for all memory that nobody declared.
struct GmRange : GmBounds {
  // What the launch has done with it, for machine/view_gate.h. An aliased range may share bytes
  // with another, so it is never viewed, and a write to it ends every view.
  enum class Sharing : std::uint8_t { Untouched, Viewed, Written, Aliased };

  // Anything lower is a null pointer plus an offset.
  static constexpr std::uintptr_t kLowestAddress = 65536;

  constexpr GmRange() : GmBounds{kLowestAddress, UINTPTR_MAX, UINTPTR_MAX} {}
  explicit GmRange(const GmBuffer& buffer);

  std::uintptr_t end = UINTPTR_MAX;  // of the bytes that were asked for
  mutable Sharing sharing = Sharing::Aliased;
  GmRole role = GmRole::Unknown;
  bool known = false;
  bool is_private = false;
  bool streams = false;   // stores should bypass the cache
  bool is_large = false;  // too large for a core's own caches, so worth prefetching
  const char* name = nullptr;
  std::int32_t argument = -1;  // the first kernel argument that points into it, from 0
};

}  // namespace detail

using detail::Global;
using detail::GmRange;

// "z", "argument 3", or "the allocation at 0x...".
std::string describe(const GmRange& range);

}  // namespace hostcore
