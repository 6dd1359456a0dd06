#pragma once

#include "hostcore/launch.h"
#include "hostcore/project/kernel_entry.h"
#include "operator/host_operator.h"

namespace hostcore::project {

// Where one tensor of a call lies.
struct TensorMemory {
  void* data = nullptr;
  std::size_t padding = 0;         // bytes after it that are harmless to touch
  bool read_only = false;          // a store to this input is a fault
  bool drops_stores = false;       // the kernel gets a copy of this input, which is thrown away
  Dims* computed_shape = nullptr;  // gets the shape of an output for which the kernel decides it
};

// Both throw InputError. The second takes an operator's folder in the output of `hostcore build`.
const KernelExport& load_kernel(const std::string& library);
const KernelExport& load_built_kernel(const std::string& folder, const Combination& combination,
                                      std::uint64_t key);

// Runs the kernel on inputs, outputs, workspace and tiling. `inputs` and `outputs` have an entry
// for each tensor that the call has. One that is padded less than the device would pad it goes
// through a copy, since project kernels count on that padding; what the kernel stores there is
// copied back. The options must name the chip.
LaunchResult launch_kernel(const HostOperator& op, const KernelExport& kernel,
                           const OperatorCall& call, const Tiled& tiled,
                           std::span<const TensorMemory> inputs,
                           std::span<const TensorMemory> outputs, const RunOptions& options);

}  // namespace hostcore::project
