#pragma once

#include <filesystem>
#include <string>

#include "project/compile_options.h"

// The directory that stands in for the vendor's toolkit. Each user has one for each installation
// of hostcore, in the cache, since operator packages install themselves into it.
namespace hostcore::tools {

// Makes or refreshes it, and returns its root, which holds set_env.sh. Installed packages stay.
std::filesystem::path prepare_stand_in();

// Where hostcore keeps the files that the stand-in and new projects are made from.
std::filesystem::path templates_folder();

// The chip that the machine appears to have: HOSTCORE_CHIP's, or else SOC_VERSION's, or null.
const Chip* named_machine_chip();
const Chip& machine_chip();

// The chip as scripts spell it: "Ascend310P3".
std::string soc_version(const Chip& chip);

}  // namespace hostcore::tools
