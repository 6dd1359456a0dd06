#pragma once

#include <array>
#include <bitset>

#include "hostcore/detail/cube.h"
#include "ops/call.h"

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

// `placement` is for a local tensor. Kernels seldom give SetGlobalBuffer the true size of a matrix,
// so the plan leaves that size out.
inline const Operand& add_place(Call& call, Use use, const Place& place, std::uint64_t bytes,
                                const Placement& placement) {
  const bool reads = use == Use::Read;
  const char* role = reads ? "src" : "dst";
  if (!place.in_gm) return call.operand(use, place.local, bytes, role, placement);
  if (reads) call.core().polls.note_progress();
  return call.operand(reads ? GmAccess::Read : GmAccess::Write,
                      {place.global.address, place.global.range}, bytes, role);
}

// The fractals of the 950's L0A that were last loaded as part of an NZ matrix.
struct NzFractals : std::bitset<128> {};

inline void note_order(Core& core, const Operand& loaded, bool is_nz) {
  if (core.chip().arch != Arch::Ascend950 || loaded.memory != Memory::L0A) return;
  NzFractals& fractals = core.attachments.get<NzFractals>();
  for (std::uint64_t at = loaded.address; at < loaded.address + loaded.bytes; at += kFractalBytes)
    fractals[at / kFractalBytes % fractals.size()] = is_nz;
}

inline bool holds_nz(Core& core, Local a) {
  if (core.chip().arch != Arch::Ascend950) return false;
  const NzFractals& fractals = core.attachments.get<NzFractals>();
  return fractals[address_of(a) / kFractalBytes % fractals.size()];
}

// The 950 keeps MX scales beside L0A and L0B, at a sixteenth of their matrix's address. One that
// was never loaded is NaN.
class Scales {
 public:
  Scales() { bytes_.fill(0xFF); }

  // Addresses wrap around.
  std::uint8_t& at(Local matrix, std::uint64_t byte) {
    const std::uint64_t first = matrix.buffer->memory == Memory::L0B ? kBytes : 0;
    return bytes_[first + (address_of(matrix) / 16 + byte) % kBytes];
  }

 private:
  static constexpr std::uint64_t kBytes = 4096;

  std::array<std::uint8_t, 2 * kBytes> bytes_;
};

}  // namespace hostcore::cube
