#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/passes.h"
#include "project/source_set.h"

namespace hostcore::tools {

// What a project's kernel says about itself.
struct KernelScan {
  std::vector<KernelEntry> entries;
  std::map<std::string, std::string> structs;  // global or in optiling: name, and qualified name
  std::string default_struct;                  // of REGISTER_TILING_DEFAULT
  std::vector<std::pair<std::string, std::string>> keyed_structs;  // condition, struct
  std::set<std::uint64_t> keys;                                    // that have a branch
  bool has_unknown_keys = false;
};

KernelScan scan_kernel(const SourceSet& sources, const PreprocessedSource& preprocessed);

}  // namespace hostcore::tools
