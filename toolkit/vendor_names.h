#pragma once

#include <string>

#include "base/text.h"
#include "graph/types.h"

// Types and formats as the toolkit's JSON and ini files spell them.
namespace hostcore::tools {

// "float32", "bfloat16", "complex64".
std::string vendor_name_of(ge::DataType type);

// In any case, and with the short forms: "fp16", "half", "DT_FLOAT16". Throws InputError.
ge::DataType parse_vendor_type(const std::string& name);

}  // namespace hostcore::tools
