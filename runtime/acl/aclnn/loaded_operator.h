#pragma once

#include "hostcore/project/aclnn_entry.h"
#include "operator/installed_package.h"
#include "operator/kernel_launch.h"

namespace hostcore::project {

// The files behind an aclnn entry point: those of `hostcore build`, or an installed package's.
// Everything here throws InputError.
class LoadedOperator {
 public:
  // Loaded on first use, and kept for the life of the process.
  static const LoadedOperator& of(const BuiltOperator& built);

  const HostOperator& host() const { return host_; }
  const Chip& built_for() const { return *files_.kernels.chip; }
  const KernelExport& kernel(const Combination& combination, std::uint64_t key) const;

 private:
  struct Files {
    std::filesystem::path folder;
    std::filesystem::path host;
    PackagedKernels kernels;  // only a package lists its libraries
  };

  explicit LoadedOperator(const BuiltOperator& built);
  static Files find_files(const BuiltOperator& built);

  Files files_;
  HostOperator host_;
};

}  // namespace hostcore::project
