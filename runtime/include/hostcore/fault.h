#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hostcore/export.h"
#include "hostcore/fault_id.h"

namespace hostcore {

enum class Severity : std::uint8_t { Error, Warning, Note };

// A kernel's mistake, as a value. An error that the runtime meets stops the launch; what the
// checker finds does not.
struct Fault {
  FaultId id = FaultId::NotImplemented;
  Severity severity = Severity::Error;
  std::string message;  // one line
  std::string file;     // the kernel's source; empty when no line is to blame
  std::uint32_t line = 0;
  std::string kernel;
  std::int32_t core = -1;  // what GetBlockIdx() returns there; -1 for the launch as a whole
  bool on_cube_core = false;
  std::uint32_t cores_launched = 0;
  std::vector<std::string> notes;  // the numbers that disagree, other lines, a likely fix
  // When the checker groups one mistake's repeats into one finding.
  std::uint64_t occurrences = 1;
  std::uint32_t cores_affected = 1;
};

// "gm-bounds", "error".
HOSTCORE_API const char* name_of(FaultId id);
HOSTCORE_API const char* name_of(Severity severity);

// Several lines in the manner of a compiler, each ending in a newline.
HOSTCORE_API std::string to_string(const Fault& fault);

}  // namespace hostcore
