#include "machine/memory.h"

namespace hostcore {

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
