#pragma once

#include <nanobind/nanobind.h>

// Whether a call has anything to do with PyTorch besides its tensors' data. Asking from Python
// takes as long as a small kernel. PyTorch must have been imported.
namespace hostcore::python {

namespace nb = nanobind;

// Whether it may be recording what happens to these values, for a graph or for derivatives.
bool may_be_watched(const nb::tuple& values);

// The same, or a mode, autocast or the profiler may want to see an operator's call.
bool may_be_intercepted(const nb::tuple& values);

}  // namespace hostcore::python
