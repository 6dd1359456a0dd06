#pragma once

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/kernel_type.h"

namespace hostcore::detail {

enum class Atomic : std::uint8_t { None, Add, Max, Min };

// Writes one of the registers that later instructions obey.
struct SetState : Instruction {
  enum class Register : std::uint8_t {
    Mask,         // value: lanes 0 to 63, or the count; high: lanes 64 to 127
    CounterMode,  // value: 0 or 1
    AtomicOp,     // value: an Atomic
    AtomicType,   // value: a DType
    PadValue,     // value: the element's bits
  };
  Register which;
  std::uint64_t value;
  std::uint64_t high = 0;
};

HOSTCORE_API extern const Unit state_unit;

enum class CoreKind : std::uint8_t { Vector, Cube, Unsplit };

// What the kernel can ask about the core it runs on.
struct CoreIdentity {
  CoreKind kind = CoreKind::Vector;
  std::uint32_t block_index = 0;  // GetBlockIdx: up to 2N on the vector cores of a 1:2 launch
  std::uint32_t block_count = 1;  // GetBlockNum
  std::uint32_t sub_index = 0;    // GetSubBlockIdx
  std::uint32_t sub_count = 1;    // GetSubBlockNum
  std::uint64_t tiling_key = 0;
  std::uint8_t* system_workspace = nullptr;
};

// Outside a kernel, it describes a lone vector core.
HOSTCORE_API CoreIdentity& this_core();

// KERNEL_TASK_TYPE in code with no image: a fault unless the launch has the cores of `type`.
HOSTCORE_API void declare_kernel_type(KernelType type, Site site = Site::here());

}  // namespace hostcore::detail
