#pragma once

#include "compiler/process.h"

// The toolkit's programs that need more than a shell script. Each takes the words after its name,
// returns its exit status, and throws InputError.
namespace hostcore::tools {

int run_msopgen(const Words& words);
int run_msprof(const Words& words);
int run_npu_smi(const Words& words);
int run_op_build(const Words& words);
int run_opc(const Words& words);

}  // namespace hostcore::tools
