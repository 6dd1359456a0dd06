#pragma once

#include <nanobind/nanobind.h>

#include "operators/operator.h"

namespace hostcore::python {

// From the dict that _problem.py makes: shapes, dtypes, attrs, out_dtype and out_shapes, as text.
tools::Problem problem_of(const tools::Operator& op, const nanobind::dict& given);

// The same without the inputs.
tools::Problem extras_of(const nanobind::dict& given);

// Likewise, but with arrays, or None for an absent one, in place of the shapes and dtypes. Its
// `values` borrow them.
tools::Problem problem_of(const nanobind::sequence& inputs, const nanobind::dict& given);

}  // namespace hostcore::python
