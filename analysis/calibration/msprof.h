#pragma once

#include <span>
#include <string>

#include "calibration/cases.h"
#include "operators/operator.h"

namespace hostcore::tools::calibration {

// The launches of `op` in msprof's op_summary CSV files: a point for each set of input shapes and
// types, with the median of its task durations. With four or more, every fourth by duration is held
// out. `extras` has the attributes and output shapes. `op` must outlive the case. Throws
// InputError.
MeasuredCase read_msprof(std::span<const std::string> paths, const Operator& op,
                         const Problem& extras, const Choice& choice);

}  // namespace hostcore::tools::calibration
