#pragma once

#include "hostcore/project/package.h"

namespace hostcore::tools {

// The operator's attributes, with the user's values in place of the defaults. Lists are written
// "1,2" or "[1, 2]", and lists of lists "[[1, 2], [3]]". Throws InputError.
std::vector<project::Attribute> read_attributes(const project::Definition& definition,
                                                const std::map<std::string, std::string>& given);

// An object with each one's value, which is null if it has none.
std::string to_json(const std::vector<project::Attribute>& attributes);

}  // namespace hostcore::tools
