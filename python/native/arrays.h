#pragma once

#include <nanobind/nanobind.h>

#include "tensors/tensor.h"

// NumPy arrays and CPU PyTorch tensors as the tools' Tensor. All of this needs the GIL, and so does
// destroying a Tensor that came from here.
namespace hostcore::python {

namespace nb = nanobind;

enum class Use {
  Read,   // one that is not dense is copied
  Write,  // one that is not dense and writable is refused
};

// The object must outlive the result. `name` is for the error.
tools::Tensor borrow(nb::handle object, Use use, const char* name);

// `out` itself, if it is given and matches the spec. Otherwise a new array of `like`'s kind; a
// padded one is zeroed, and has the device's padding.
tools::Tensor output_for(nb::object& out, const tools::TensorSpec& spec, nb::handle like,
                         bool padded);

// The same, where `spec` is the input's own.
tools::Tensor output_like(nb::object& out, nb::handle input, const tools::TensorSpec& spec);

// A zeroed PyTorch tensor for a project's kernel, made in the quickest way. `input` is any tensor
// of the call, with its spec.
tools::Tensor new_torch_output(nb::object& out, const tools::TensorSpec& spec, nb::handle input,
                               const tools::TensorSpec& input_spec);

void bind_arrays(nb::module_& module);

}  // namespace hostcore::python
