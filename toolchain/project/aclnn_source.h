#pragma once

#include "operator/host_operator.h"

// The text of an operator's aclnn entry points. `prefix` starts the names of its files and
// functions.
namespace hostcore::tools {

// "aclnn_add_custom.h", and any other way of splitting the type into words that callers use.
std::vector<std::string> aclnn_header_names(const std::string& type,
                                            const std::string& prefix = "aclnn");

// A whole header, for C and C++.
std::string aclnn_header(const std::string& declarations);
std::string aclnn_declarations(const project::HostOperator& op,
                               const std::string& prefix = "aclnn");
// `folder` is as in project::BuiltOperator.
std::string aclnn_definitions(const project::HostOperator& op, const std::string& folder,
                              const Chip& chip, const std::string& prefix = "aclnn");

}  // namespace hostcore::tools
