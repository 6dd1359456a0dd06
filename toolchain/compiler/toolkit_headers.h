#pragma once

#include <string>
#include <string_view>

#include "hostcore/chip.h"

namespace hostcore::tools {

// The toolkit spreads one API over hundreds of headers, whose names change with each release. For
// one of their names that hostcore has no file for, this gives the header of ours that holds the
// whole API, so that only a missing function fails. For any other name it gives nothing: that
// header is the project's own, or the device's build would miss it too.
std::string stand_in_for_header(std::string_view name, bool is_for_kernel, const Chip& chip);

std::string header_of_whole_api(bool is_for_kernel);

// The header that a compiler's output says it could not find; empty if there is none.
std::string missing_header(std::string_view output);

}  // namespace hostcore::tools
