#pragma once

#include <cstdint>

namespace hostcore {

// docs/faults.md describes each.
enum class FaultId : std::uint8_t {
  GmBounds,
  LocalBounds,
  Capacity,
  Alignment,
  CopyLength,
  ParameterRange,
  Overlap,
  Scratch,
  UndefinedData,
  UnwrittenOutput,
  BufferProtocol,
  PipeRace,
  CoreRace,
  ScalarCache,
  Events,
  Deadlock,
  LeftoverState,
  IntegerWrap,
  HostMemory,
  Unsupported,  // the chosen chip lacks it
  Numerics,
  DeadStore,
  NotImplemented,  // hostcore lacks it
  Assertion,       // the kernel's own assert or Trap, or an exception that left it
  Unconfirmed,     // only a note: the result rests on a rule that no source confirms
};

}  // namespace hostcore
