#pragma once

#include "observers/probes/point.h"

namespace hostcore {
struct Probes;
}

namespace hostcore::probes {

// A load or a store of the kernel's own code, which is about to happen.
struct RawAccess {
  std::uintptr_t address;
  Mark mark;  // of the address
  std::uint64_t bytes;
  bool stores = false;
  const void* value = nullptr;  // what a store puts there, if that is known
  bool is_float = false;
};

// If it is in the device's memory, issues it as an instruction. False for the stack, globals and
// the like.
bool announce(Probes& probes, const Point& point, RawAccess access);

}  // namespace hostcore::probes
