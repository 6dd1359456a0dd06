#pragma once

#include "operator/host_operator.h"
#include "project/aclnn_build.h"

// What the programs that build a package's kernels share.
namespace hostcore::tools {

// op_build leaves this copy of its library in its output folder, where opc looks for it.
inline constexpr const char* kHostLibraryCopy = "hostcore_op_host";

// Whether the OpDef has a config for the unit, such as "ascend910b", or none at all.
bool is_built_for(const project::HostOperator& op, const std::string& unit);

// The chip that a package for these units will most likely run on: the machine's if it is among
// them, or else the first. Throws InputError.
const Chip& choose_chip(const Words& units);

// The flags in the rows of custom_compile_options.ini that apply. There need be no such file.
Words read_kernel_flags(const std::filesystem::path& file, const std::string& type,
                        const Chip& chip);

}  // namespace hostcore::tools
