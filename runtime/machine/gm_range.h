#pragma once

#include <cstdint>
#include <string>

#include "hostcore/detail/instruction.h"
#include "hostcore/gm.h"

namespace hostcore {
namespace detail {

// A GM buffer as one launch knows it. The default stands for all memory that nobody declared.
struct GmRange {
  std::uintptr_t begin = 65536;            // anything lower is a null pointer plus an offset
  std::uintptr_t read_end = UINTPTR_MAX;   // padding included
  std::uintptr_t write_end = UINTPTR_MAX;  // likewise; `begin` when read-only
  std::uintptr_t end = UINTPTR_MAX;        // of the bytes that were asked for
  GmRole role = GmRole::Unknown;
  bool known = false;
  bool streams = false;  // stores should bypass the cache
  const char* name = nullptr;
  std::int32_t argument = -1;  // the first kernel argument that points into it, from 0
};

}  // namespace detail

using detail::Global;
using detail::GmRange;

// "z", "argument 3", or "the allocation at 0x...".
std::string describe(const GmRange& range);

}  // namespace hostcore
