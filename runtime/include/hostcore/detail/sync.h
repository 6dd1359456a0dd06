#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// Orders the pipes of one core. A core runs in program order, so only observers see an effect,
// except that a wait whose flag is not set can never end.
struct PipeSync : Instruction {
  enum class Op : std::uint8_t { Set, Wait, Barrier };
  Op op;
  Pipe from;  // a barrier's pipe
  Pipe to;
  std::int32_t id;
  bool is_private = false;  // one of the library's own flags, whose ids follow the kernel's
};

// Orders cores.
struct CoreSync : Instruction {
  enum class Op : std::uint8_t {
    Barrier,   // SyncAll
    SetFlag,   // CrossCoreSetFlag
    WaitFlag,  // CrossCoreWaitFlag
    SetSlot,   // IBSet
    WaitSlot,  // IBWait
  };
  Op op;
  bool vector_cores_only = true;
  std::uint8_t mode = 0;     // of a flag
  Pipe pipe = Pipe::All;     // that a flag is set on, or that a barrier waits for
  std::int32_t id = 0;       // of a flag or a slot's event
  std::int32_t block = 0;    // the setter of a slot
  std::int32_t cores = 0;    // that a software barrier joins; 0 for all
  bool in_software = false;  // a barrier or slot that works through `gm` and `ub`
  Global gm;
  Local ub;
  Pipe waiter = Pipe::All;  // that a barrier holds up
};

// DataCacheCleanAndInvalid.
struct CacheFlush : Instruction {
  Global place;
  bool entire_cache;
};

HOSTCORE_API extern const Unit pipe_sync_unit;
HOSTCORE_API extern const Unit core_sync_unit;
HOSTCORE_API extern const Unit cache_flush_unit;

// Call after a wait for other cores. What they have copied into this core's memory then arrives.
HOSTCORE_API void receive_copies(Site site);

// The pool of event ids for one pair of pipes.
HOSTCORE_API std::int8_t fetch_event_id(Pipe from, Pipe to, bool reserve, Site site);
HOSTCORE_API void release_event_id(Pipe from, Pipe to, std::int32_t id, Site site);

}  // namespace hostcore::detail
