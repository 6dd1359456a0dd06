#pragma once

#include <variant>

#include "hostcore/project/kernel_entry.h"
#include "operators/operator.h"

namespace hostcore::tools {

// One __global__ function of a source file, built on demand and callable without a host program.
class KernelFile {
 public:
  struct Options {
    std::string entry;  // "add", or "add<half>" for a template; may be empty if the file has one
    std::map<std::string, std::string> macros;
    const Chip* chip = nullptr;  // chip_in_use() when null
    Progress progress;
    std::vector<std::string> flags;  // as in BuildOptions
  };

  // A pointer takes a Tensor, whose data may be null. A struct takes a Tensor that holds its bytes.
  using Argument = std::variant<Tensor, std::int64_t, std::uint64_t, double>;

  // Throws InputError.
  KernelFile(const std::string& path, const Options& options);

  std::string name() const { return kernel_->name; }
  std::span<const project::ParameterInfo> parameters() const {
    return {kernel_->parameters, kernel_->parameter_count};
  }

  // The arguments are in parameter order. Throws InputError for one that does not suit its
  // parameter. Safe from several threads.
  LaunchResult run(std::uint32_t block_dim, std::span<const Argument> arguments,
                   const RunOptions& options = {}, std::uint64_t tiling_key = 0) const;

 private:
  const Chip* chip_;
  const project::KernelExport* kernel_;
};

}  // namespace hostcore::tools
