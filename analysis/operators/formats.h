#pragma once

#include "operator/call.h"
#include "operators/operator.h"

// Problem::formats, for a project's call. Both throw InputError.
namespace hostcore::tools {

// Before HostOperator::resolve, which picks the combination by them.
void ask_for_formats(const project::Definition& definition, const Problem& problem,
                     project::OperatorCall& call);

// After it. ND stands for any format that is not blocked, on either side.
void require_formats(const project::Definition& definition, const Problem& problem,
                     const project::OperatorCall& call);

}  // namespace hostcore::tools
