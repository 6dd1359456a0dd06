#pragma once

#include "hostcore/detail/cube.h"
#include "machine/core.h"
#include "ops/copy/gm_access.h"

// What the cube's units share about operands that may be in GM or in a local memory.
namespace hostcore::cube {

using detail::accumulator_of;
using detail::c0_of;
using detail::kFractalBytes;
using detail::kFractalRows;
using detail::Place;
using detail::square_side;

inline Memory memory_of(const Place& place) {
  return place.in_gm ? Memory::GM : place.local.buffer->memory;
}

// The distance from the first of `count` things to the last.
inline std::uint64_t spread(std::uint64_t count, std::uint64_t step) { return (count - 1) * step; }

inline Extent extent_of(const Core& core, const Place& place, std::uint64_t offset,
                        std::uint64_t bytes, std::uint32_t lane_bits = 8) {
  if (!place.in_gm) return Extent::of(place.local, offset, bytes, lane_bits);
  return Extent::of(core.range_of(place.global), (place + offset).global.address, bytes, lane_bits);
}

inline std::uintptr_t gm_address_of(const Place& place) {
  return reinterpret_cast<std::uintptr_t>(place.global.address);
}

// Checks that `bytes` can be read. A local source must be in `memory`, and aligned to `alignment`.
inline void check_source(const Core& core, const Place& src, std::uint64_t bytes, Memory memory,
                         DType type, const OperandName& name, std::uint32_t alignment = 0) {
  if (!src.in_gm) return LocalMemory::check(src.local, bytes, memory, name, alignment);
  check_gm(core.range_of(src.global), {src.global.address, bytes}, GmAccess::Read, type, name.api,
           name.site);
}

inline const std::uint8_t* read_source(Core& core, const Place& src, std::uint64_t bytes) {
  if (!src.in_gm) return core.memory.read(src.local, bytes);
  core.polls.note_progress();
  return src.global.address;
}

}  // namespace hostcore::cube
