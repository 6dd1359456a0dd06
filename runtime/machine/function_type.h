#pragma once

#include "machine/core.h"
#include "machine/team.h"

// A plain compiler makes no KernelImage. Its KERNEL_TASK_TYPE and REGIST_MATMUL_OBJ statements each
// leave a row in a linker section, so the type of a launch follows from the rows that lie in the
// launched function. A statement elsewhere can only check the cores that were started.
namespace hostcore {

// The launch's own type, if the function has no rows or is null.
KernelType type_of_function(const Launch& launch, const Chip& chip, detail::AnyFunction function);

// An object of the cube core's own may still have vector code after it, if the launch is small
// enough for MIX.
inline KernelType type_for_matmul(bool on_cube_core, std::uint32_t blocks, const Chip& chip) {
  return on_cube_core && blocks > chip.cube_cores ? KernelType::CubeOnly : KernelType::Mix1To2;
}

// For REGIST_MATMUL_OBJ: a fault if nobody has named a type, and the launch did not foresee it.
void require_cores_for_matmul(const Core& core, bool on_cube_core, Site site);

}  // namespace hostcore
