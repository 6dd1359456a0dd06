#pragma once

#include "sweep/search.h"

namespace hostcore::tools {

// The cases of a JSON file in the format of the vendor's msOpST. What `given` sets, such as the
// chip or an attribute, overrides the file. Throws InputError, naming the file and the case.
CaseList read_case_file(const std::string& path, const Operator& op, const Case& given);

// What python/hostcore/_reference.py needs in order to call the case's expect_function.
std::string listed_call_json(const Operator& op, const Case& one, const Problem& problem,
                             const Plan& plan);

}  // namespace hostcore::tools
