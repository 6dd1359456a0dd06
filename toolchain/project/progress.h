#pragma once

#include <functional>
#include <string_view>

namespace hostcore::tools {

// Told what a slow step, such as a build, is doing.
using Progress = std::function<void(std::string_view)>;

}  // namespace hostcore::tools
