#pragma once

#include <string>

#include "graph/types.h"

namespace hostcore::project {

// "NHWC", "fractal_nz" or "FORMAT_ND". Throws InputError.
ge::Format parse_format(const std::string& name);

// The format of the same tensor before it was cut into blocks: ND for FRACTAL_NZ, NCHW for NC1HWC0.
ge::Format unblocked(ge::Format format);

// Whether a tensor is stored in padded blocks, and so under another shape than its own.
inline bool is_blocked(ge::Format format) { return unblocked(format) != format; }

}  // namespace hostcore::project
