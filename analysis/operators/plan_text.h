#pragma once

#include <string>

#include "operators/operator.h"

namespace hostcore::tools {

// For people: the problem, the table of fields, and the operator's picture.
std::string plan_text(const Operator& op, const Problem& problem, const Plan& plan);

// What `hostcore tiling --json` prints.
std::string plan_json(const Operator& op, const Problem& problem, const Plan& plan);

// The same for a case folder, with the shapes that `results` came to have.
std::string case_json(const Operator& op, const Problem& problem, const Plan& plan,
                      std::span<const Tensor> results);

}  // namespace hostcore::tools
