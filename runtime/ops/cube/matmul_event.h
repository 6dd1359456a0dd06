#pragma once

#include "machine/core.h"

namespace hostcore {

// Work that the Matmul API does on the device beside its instructions. Only its time matters.
struct MatmulEvent : Instruction {
  enum class Op : std::uint8_t {
    Message,  // between the core that calls and the one that computes
    Block,    // of C
    Step      // along K
  };
  Op op;
};

extern const Unit matmul_event_unit;

inline void note_matmul(Core& core, MatmulEvent::Op op, Site site) {
  if (core.observed()) core.issue(MatmulEvent{{&matmul_event_unit, site}, op});
}

}  // namespace hostcore
