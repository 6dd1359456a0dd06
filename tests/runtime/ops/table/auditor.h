#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "machine/op_info.h"

namespace hostcore::testing {

// The audit watches this much from the start of each local memory, and as much GM.
inline constexpr std::uint32_t kWatchedBytes = 32768;

// Runs the kernel twice on random bytes, and holds each of its calls against that call's plan:
//   - every byte that changed is one that its flow writes;
//   - its flow stays inside its operands, and writes to no source;
//   - its results are the same when all bytes outside its operands are replaced.
// The kernel is given the GM. Returns the rows of the calls that it made.
std::set<const OpInfo*> audit(const Chip& chip, const std::function<void(std::uint8_t*)>& kernel);

// For a call whose result is in no memory, such as a register's load. It is given UB, and returns
// that result, which must be the same unobserved and with all but its plan's operands poisoned.
using Reading = std::function<std::vector<std::uint8_t>(std::uint8_t* ub)>;
void audit_reading(const Chip& chip, const char* name, const Reading& call);

}  // namespace hostcore::testing
