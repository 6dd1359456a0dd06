#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace hostcore::project {
struct Definition;
}

namespace hostcore::tools {

class SourceSet;

// What a sweep can try in order to reach each of an operator's tiling keys. A wrong guess costs
// only a call of the tiling function.
struct SearchHints {
  struct Attribute {
    std::string name;
    bool is_required = false;
    bool is_switch = false;           // a bool, so that every value is a fair one
    std::vector<std::string> values;  // as a user would type them, the likeliest first
  };

  std::set<std::uint64_t> keys;    // that the kernel is written for; empty if they are not known
  std::set<std::int64_t> lengths;  // the numbers in the host code, which shapes may be held against
  std::vector<Attribute> attributes;
  bool reads_values = false;  // the tiling function needs the values of some input
};

// All but the keys. The sources are null for an operator that is already built.
SearchHints read_hints(const project::Definition& definition, const SourceSet* host_sources);

}  // namespace hostcore::tools
