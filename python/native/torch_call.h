#pragma once

#include <nanobind/nanobind.h>

namespace hostcore::python {

// TorchCall, which is the CPU kernel of an operator that is registered with PyTorch.
void bind_torch_calls(nanobind::module_& module);

}  // namespace hostcore::python
