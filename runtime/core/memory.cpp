#include "core/memory.h"

namespace hostcore {

Memory memory_of(Position position, const Chip& chip) {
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

std::uint32_t capacity_of(Memory memory, const Chip& chip) {
  const std::uint32_t capacities[] = {
      chip.ub_bytes,  chip.l1_bytes,         chip.l0a_bytes,     chip.l0b_bytes,
      chip.l0c_bytes, chip.bias_table_bytes, chip.fixpipe_bytes, 0};
  return capacities[static_cast<int>(memory)];
}

std::uint32_t alignment_of(Memory memory) {
  constexpr std::uint32_t kAlignments[] = {32, 32, 512, 512, 64, 64, 32, 1};
  return kAlignments[static_cast<int>(memory)];
}

const char* name_of(Memory memory) {
  constexpr const char* kNames[] = {
      "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the Fixpipe buffer", "GM"};
  return kNames[static_cast<int>(memory)];
}

const char* name_of(Position position) {
  constexpr const char* kNames[] = {"GM",  "A1",   "A2",        "B1",           "B2",     "C1",
                                    "C2",  "CO1",  "CO2",       "VECIN",        "VECOUT", "VECCALC",
                                    "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL", "MAX"};
  return kNames[static_cast<int>(position)];
}

const char* name_of(Pipe pipe) {
  constexpr const char* kNames[] = {"S",   "V", "M", "MTE1", "MTE2", "MTE3",
                                    "ALL", "?", "?", "?",    "FIX"};
  return kNames[static_cast<int>(pipe)];
}

}  // namespace hostcore
