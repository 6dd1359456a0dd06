#pragma once

#include <optional>

#include "compare/tally.h"

namespace hostcore::tools {

// Near element `around`, actual[i] is expected[i + offset].
struct Shift {
  std::uint64_t around;
  std::int64_t offset;
};

// Looks up a few runs of wrong elements in the expected tensor, up to 2^18 elements away.
std::optional<Shift> find_shift(const TensorReader& actual, const TensorReader& expected,
                                const Tally& tally);

}  // namespace hostcore::tools
