#pragma once

#include <string>
#include <vector>

#include "compare/tally.h"
#include "compare/trace.h"

namespace hostcore::tools {

// A likely explanation of the wrong elements. docs/compare.md lists the ids.
struct Pattern {
  std::string id;  // "only-tails"
  std::string message;
};

struct Evidence {
  const TensorReader& actual;
  const TensorReader& expected;
  const Judge& judge;
  const Tally& tally;
  // These may be null.
  const TensorReader* reference;
  const Rerun* rerun;
  const Trace* trace;
};

// Patterns of place come first, then those of value.
std::vector<Pattern> find_patterns(const Evidence& evidence);

}  // namespace hostcore::tools
