#pragma once

#include <optional>

#include "observers/probes/point.h"
#include "probes/module.h"

// What an API function does with its arguments, as its declaration shows.
namespace hostcore::tools::probing {

// How to probe the argument for one parameter, or nothing if it cannot matter.
std::optional<probes::Point> probe_for_argument(const Function& callee, std::size_t parameter);

// The parameter that points to an object which the call fills from its other arguments.
std::optional<std::size_t> filled_parameter(const Function& callee);

// Whether it acts on its arguments at once. Such a function notes its caller's line.
bool uses_arguments(const Function& callee);

// Whether it gives a raw pointer or reference into a LocalTensor.
bool points_into_tensor(const Function& callee);

// kData, kAmount or kStep, for a parameter or a member of this name.
std::uint8_t flags_for_name(Text name);

}  // namespace hostcore::tools::probing
