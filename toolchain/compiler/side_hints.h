#pragma once

#include "compiler/passes.h"

namespace hostcore::tools {

// What only the text of a source can say about its cube side. A kernel's type comes from its object
// code; these settle the cases where that shows no cube instruction, and spare a needless pass.
struct SideHints {
  bool has_cube_branch = false;  // some code is for the cube cores alone, and is not just a return
  bool uses_ub = false;
  bool pairs_cores = false;              // a mode-2 flag joins a cube core with its vector cores
  bool names_only_vector_types = false;  // it declares a kernel type, and none with cube cores
};

SideHints read_side_hints(const PreprocessedSource& source);

}  // namespace hostcore::tools
