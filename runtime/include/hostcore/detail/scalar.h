#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// GetValue and SetValue are a compare and a move wherever the library has allowed it. It does so
// after an access that it has checked itself, and takes it back before anything would make a plain
// move wrong. An observed core is never allowed anything.

// The start of a Buffer.
struct BufferWindow {
  const std::uint8_t* read_base = nullptr;
  std::uint8_t* storage = nullptr;
  std::uint64_t loadable = 0;  // bytes at read_base
  std::uint64_t storable = 0;  // bytes at storage
};

// The start of a GmRange.
struct GmBounds {
  std::uintptr_t begin;
  std::uintptr_t read_end;   // padding included
  std::uintptr_t write_end;  // likewise; `begin` when read-only
};

// How many more accesses to GM the calling core may make before the library looks for a poll.
struct GmAllowance {
  std::uint64_t loads;
  std::uint64_t stores;
  const GmRange* stored_range;  // the only one that those stores may go to
};
[[gnu::tls_model("initial-exec")]] HOSTCORE_API extern __thread GmAllowance gm_allowance;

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

// issue(), in two halves: true means that throw_failure must be called next. A compiler keeps no
// float in a register around a call that may both throw and return.
HOSTCORE_API bool fails(const Instruction& instruction) noexcept;
[[noreturn]] HOSTCORE_API void throw_failure();

// The buffer that bounds accesses through `address`; null outside a kernel.
HOSTCORE_API const GmRange* find_gm_range(const void* address);

// For GetSize on a GlobalTensor that was given no size.
HOSTCORE_API void note_unset_size(Site site);

}  // namespace hostcore::detail
