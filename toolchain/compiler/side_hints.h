#pragma once

#include "compiler/passes.h"

namespace hostcore::tools {

// What no object file can say about a source's sides.
struct SideHints {
  // Some code is for the cube cores alone, and is not just a return. Machine code does not tell a
  // store to GM from one to a variable, and a pass that does not compile has none.
  bool has_cube_branch = false;
  // These two change no result: a pass waits for the vector pass's object to show if it is needed.
  bool names_only_vector_types = false;
  bool host_pass_adds_nothing = false;  // to the vector pass's text
};

SideHints read_side_hints(const PreprocessedSource& source);

}  // namespace hostcore::tools
