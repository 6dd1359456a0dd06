#pragma once

#include "hostcore/chip.h"
#include "hostcore/dtype.h"
#include "project/kernel_build.h"

namespace hostcore::tools {

struct AclnnBuild {
  std::string project;  // FOLDER, for all its operators, or FOLDER:Operator
  std::filesystem::path output;
  std::string name = "cust_opapi";  // of the library
  const Chip* chip = nullptr;
  Macros macros;
  Words flags;  // -I, -D, --lenient, and for the kernels those of the device's compiler
  std::vector<DType> types;         // of the first input; all that the OpDef allows when empty
  std::vector<std::uint64_t> keys;  // besides those that the sources show
};

// Writes include/aclnn_<op>.h, lib/lib<name>.so and lib/<name>.kernels/, which together need
// neither the sources nor a compiler. Nothing is written unless all is built. Returns every file
// that was read. Throws InputError.
Paths build_aclnn(const AclnnBuild& request, const Progress& progress);

// One operator's kernels, for the request's chip, dtypes, keys and flags: by kernel_file_name, each
// library in the cache.
std::map<std::string, std::filesystem::path> build_kernels(const project::HostOperator& op,
                                                           const KernelBuilder& builder,
                                                           const AclnnBuild& request,
                                                           const Progress& progress);

}  // namespace hostcore::tools
