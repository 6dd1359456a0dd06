#pragma once

#include <string>

#include "tune/search.h"

// The pictures on the tuning page, as HTML. Each is empty when there is nothing to draw.
namespace hostcore::tools {

// The best time for each pair of values of the two settings that vary most.
std::string draw_heat_map(const SearchResult& result);
// The start of the launch on the first cores, a row for each pipe.
std::string draw_timeline(const Profile& profile);
std::string draw_ub_layout(const Profile& profile);

}  // namespace hostcore::tools
