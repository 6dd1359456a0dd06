#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/entries.h"

// What ACLRT_LAUNCH_KERNEL(f) calls: aclrtlaunch_f(blockDim, stream, arguments...). It takes
// pointers as void*, and a struct that the kernel takes by value as a pointer to it.
namespace hostcore::tools {

// Templates, and entries that are static or in a namespace, are launched with <<<>>> alone.
bool has_launch_stub(const KernelEntry& entry);

// One line, to follow the entry's own definition.
std::string launch_stub_definition(const KernelEntry& entry);

// Writes aclrtlaunch_f.h for each entry, touching no file whose text is already right.
void write_launch_headers(const std::vector<KernelEntry>& entries,
                          const std::filesystem::path& folder);

}  // namespace hostcore::tools
