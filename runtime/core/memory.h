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

Memory memory_of(Position position, const Chip& chip);
std::uint32_t capacity_of(Memory memory, const Chip& chip);
std::uint32_t alignment_of(Memory memory);

const char* name_of(Memory memory);
const char* name_of(Position position);
const char* name_of(Pipe pipe);

}  // namespace hostcore
