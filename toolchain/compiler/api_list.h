#pragma once

#include <string>
#include <vector>

#include "compiler/process.h"

namespace hostcore::tools {

// What one of the headers with the vendor's names declares.
struct ApiHeader {
  std::string header;  // "ascendc_api/pipe.h"
  Words names;         // sorted; a member is "TPipe::InitBuffer"
};

// Read from the installed headers, so it cannot go out of date. They are preprocessed first, since
// macros declare whole families. Throws InputError if there is no compiler.
std::vector<ApiHeader> list_api();

}  // namespace hostcore::tools
