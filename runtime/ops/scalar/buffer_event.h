#pragma once

#include "machine/core.h"
#include "machine/team.h"

namespace hostcore {

// What observers see of a TPipe, TQue or TBuf call, once it has taken effect.
struct BufferEvent : Instruction {
  enum class Op : std::uint8_t {
    InitBuffer,  // once for each buffer
    PopStack,
    Reset,  // of a pool, or of the TPipe when `pool` is null; Destroy too
    Alloc,
    EnQue,
    EnQueRefused,  // the queue was full
    DeQue,
    Free,
    FreeAllEvents,
  };
  static constexpr const char* kNames[] = {"InitBuffer",  "PopStackBuffer", "Reset",
                                           "AllocTensor", "EnQue",          "EnQue",
                                           "DeQue",       "FreeTensor",     "FreeAllEvent"};

  const char* name() const { return kNames[static_cast<int>(op)]; }
  void announce(Core& core) const {
    for (const auto& observer : core.team().observers()) observer->on_buffer_event(core, *this);
  }

  Op op;
  Queue* queue = nullptr;  // the one that was called, which need not be the buffer's own
  Buffer* buffer = nullptr;
  // EnQue sets, and DeQue waits for, a flag from one pipe to the other; so do Free and Alloc.
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;
  const Pool* pool = nullptr;
};

extern const Unit buffer_event_unit;

struct PipePair {
  Pipe producer;
  Pipe consumer;
};
// The pipes that a TQueBind<source, destination> orders.
PipePair pipes_between(Position source, Position destination, const Chip& chip);

}  // namespace hostcore
