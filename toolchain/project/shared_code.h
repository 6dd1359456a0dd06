#pragma once

#include "project/source_set.h"

namespace hostcore::tools {

// A repository links all its operators' host code together, so what one operator leaves undefined
// may be in any file near it. This only proposes files: the linker takes what really fits.
class SharedCode {
 public:
  explicit SharedCode(const Paths& sources);

  // The first few that seem to define the symbol, in the order given.
  Paths sources_of(const std::string& symbol) const;

 private:
  std::vector<std::pair<std::filesystem::path, std::string>> texts_;
};

// What a command that links fails to find, as the objects spell it. Nothing if it succeeds.
std::set<std::string> undefined_symbols(const Words& link_command);

}  // namespace hostcore::tools
