#pragma once

#include <nanobind/nanobind.h>

#include "tensors/tensor.h"

// NumPy arrays and CPU PyTorch tensors as the tools' Tensor. All of this needs the GIL, and so does
// destroying a Tensor that came from here.
namespace hostcore::python {

namespace nb = nanobind;

enum class ArrayUse {
  Read,   // one that is not dense is copied
  Write,  // one that is not dense and writable is refused
};

// The object must outlive the result. `name` is for the error.
tools::Tensor borrow(nb::handle object, ArrayUse use, const char* name);

// The same, for reading, into a tensor that an earlier call may have used. False unless the object
// is a dense CPU tensor or parameter that needs no copy.
bool borrow_plain_tensor(tools::Tensor& tensor, nb::handle object);

// `out` itself, if it is given and matches the spec. Otherwise a new array of `like`'s kind; a
// padded one is zeroed, and has the device's padding.
tools::Tensor output_for(nb::object& out, const tools::TensorSpec& spec, nb::handle like,
                         bool padded);

// The same, where `spec` is the input's own.
tools::Tensor output_like(nb::object& out, nb::handle input, const tools::TensorSpec& spec);

// Makes zeroed PyTorch tensors of one spec for a project's kernel, in the quickest way.
class TorchOutput {
 public:
  explicit TorchOutput(tools::TensorSpec spec);

  tools::Tensor make(nb::object& out) const;

 private:
  tools::TensorSpec spec_;
  nb::object model_;  // a tensor; only a small spec has one of its own
};

void bind_arrays(nb::module_& module);

}  // namespace hostcore::python
