#pragma once

#include <cstdint>

#include "hostcore/chip.h"
#include "hostcore/detail/instruction.h"

namespace hostcore {

using detail::Pipe;
using detail::Position;
using detail::Site;

// The physical memories. All but GM belong to one core.
enum class Memory : std::uint8_t { UB, L1, L0A, L0B, L0C, BiasTable, Fixpipe, GM };
inline constexpr int kLocalMemories = 7;
inline constexpr int kPipeSlots = 11;  // for arrays indexed by Pipe
// The scalar unit reaches GM through a cache with lines of this length.
inline constexpr std::uint64_t kScalarLineBytes = 64;

inline Memory memory_of(Position position, const Chip& chip) {
  const bool first_generation = chip.is_in(arch_set(Arch::Ascend310P, Arch::Ascend910A));
  switch (position) {
    case Position::VECIN:
    case Position::VECOUT:
    case Position::VECCALC:
      return Memory::UB;
    case Position::A1:
    case Position::B1:
    case Position::TSCM:
      return Memory::L1;
    case Position::C1:
      return chip.is_split() ? Memory::L1 : Memory::UB;
    case Position::A2:
      return Memory::L0A;
    case Position::B2:
      return Memory::L0B;
    case Position::C2:
      return first_generation ? Memory::L0C : Memory::BiasTable;
    case Position::CO1:
      return Memory::L0C;
    case Position::CO2:
      // GM on the split chips, but a kernel that gives CO2 a buffer expects the older chips' UB.
      return Memory::UB;
    case Position::SPM:
      return first_generation ? Memory::L1 : Memory::GM;
    case Position::C2PIPE2GM:
    case Position::C2PIPE2LOCAL:
      return Memory::Fixpipe;
    default:
      return Memory::GM;
  }
}

inline std::uint32_t capacity_of(Memory memory, const Chip& chip) {
  if (memory == Memory::UB) return chip.ub_bytes;
  const std::uint32_t capacities[] = {
      chip.ub_bytes,  chip.l1_bytes,         chip.l0a_bytes,     chip.l0b_bytes,
      chip.l0c_bytes, chip.bias_table_bytes, chip.fixpipe_bytes, 0};
  return capacities[static_cast<int>(memory)];
}

inline std::uint32_t alignment_of(Memory memory) {
  constexpr std::uint32_t kAlignments[] = {32, 32, 512, 512, 64, 64, 32, 1};
  return kAlignments[static_cast<int>(memory)];
}

const char* name_of(Memory memory);
const char* name_of(Position position);
const char* name_of(Pipe pipe);

}  // namespace hostcore
