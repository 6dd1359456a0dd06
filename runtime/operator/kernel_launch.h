#pragma once

#include "hostcore/launch.h"
#include "hostcore/project/kernel_entry.h"
#include "operator/host_operator.h"

namespace hostcore::project {

// Where one tensor of a call lies, dense.
struct Memory {
  void* data = nullptr;
  std::size_t padding = 0;  // bytes after it that are harmless to touch
  bool read_only = false;
};

// Throws InputError.
const KernelExport& load_kernel(const std::string& library);

// Runs the kernel on inputs, outputs, workspace and tiling. `inputs` and `outputs` have an entry
// for each tensor that the call has. One that is padded less than the device would pad it goes
// through a copy, since project kernels count on that padding. The options must name the chip.
LaunchResult launch_kernel(const HostOperator& op, const KernelExport& kernel, const Call& call,
                           const Tiled& tiled, std::span<const Memory> inputs,
                           std::span<const Memory> outputs, const RunOptions& options);

}  // namespace hostcore::project
