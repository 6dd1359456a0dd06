#pragma once

#include <vector>

#include "compiler/process.h"
#include "hostcore/project/package.h"
#include "toolkit/folder_plan.h"

namespace hostcore::tools {

// The files of an operator project for the compute units, such as "ascend910b". Each operator has
// a host side and a kernel that run as they are, and a reference that they agree with.
FolderPlan plan_project(const std::vector<project::Definition>& operators, const Words& units);

}  // namespace hostcore::tools
