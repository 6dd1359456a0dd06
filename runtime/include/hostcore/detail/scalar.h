#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

enum class ScalarOp : std::uint8_t {
  Load,       // into *value
  Store,      // from *value
  Reference,  // operator(): *value receives the host address, to be read or written later
  Pointer,    // GetPhyAddr: likewise, but the kernel may go anywhere from there
};

struct LocalScalar : Instruction {
  Local place;
  ScalarOp op;
  DType type;
  std::uint32_t bytes;
  void* value;
};

struct GlobalScalar : Instruction {
  Global place;
  ScalarOp op;
  DType type;
  std::uint32_t bytes;
  void* value;
};

HOSTCORE_API extern const Unit local_scalar_unit;
HOSTCORE_API extern const Unit global_scalar_unit;

// The buffer that bounds accesses through `address`; null outside a kernel.
HOSTCORE_API const GmRange* find_gm_range(const void* address);

// For GetSize on a GlobalTensor that was given no size.
HOSTCORE_API void note_unset_size(Site site);

}  // namespace hostcore::detail
