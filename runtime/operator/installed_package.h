#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hostcore/chip.h"
#include "operator/call.h"

// Operator packages that a project's own build made with the stand-in toolkit. A package is a
// vendor's folder. Under op_impl/ it holds the project's tiling library, and what opc wrote: kernel
// libraries, each listed by a JSON file beside it. All throw InputError.
namespace hostcore::project {

// By kernel_file_name.
using KernelLibraries = std::map<std::string, std::filesystem::path>;

struct PackagedKernels {
  const Chip* chip = nullptr;  // null if there are none
  KernelLibraries libraries;
  std::string sources;  // a digest, which tells them from what an earlier package left behind

  const std::filesystem::path& library_for(const Combination& combination, std::uint64_t key) const;
};

// The text of such a JSON file. The libraries' paths are relative to it.
std::string describe_kernels(const std::string& type, const PackagedKernels& kernels);

// The packages that ASCEND_CUSTOM_OPP_PATH names, and then those under ASCEND_OPP_PATH.
std::vector<std::filesystem::path> installed_packages();

// The operators that a library of op_host sources defines.
std::vector<std::string> operators_in(const std::filesystem::path& library);

// The newest tiling library under the folder that defines the operator.
std::optional<std::filesystem::path> find_tiling_library(const std::filesystem::path& folder,
                                                         const std::string& type);

// The one that a package must have.
std::filesystem::path tiling_library_of(const std::filesystem::path& package,
                                        const std::string& type);

// The operators that it has kernels of.
std::set<std::string> packaged_operators(const std::filesystem::path& package);

// Those for the chip in use or, if the package has none, for another chip.
PackagedKernels find_kernels(const std::filesystem::path& package, const std::string& type);

}  // namespace hostcore::project
