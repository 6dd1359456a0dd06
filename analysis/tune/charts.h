#pragma once

#include <string>

#include "tune/report.h"

// The pictures on the tuning page, as HTML. Each is empty when there is nothing to draw.
namespace hostcore::tools {

// The best time for each pair of values of the two settings that vary most.
std::string draw_heat_map(const SearchResult& result);
// The estimate's parts as one bar, and its time by source line.
std::string draw_time(const Profile& profile);
// The start of the launch on the first cores, a row for each pipe, and what their gaps wait for.
std::string draw_timeline(const Profile& profile);
// UB, L1 and L0.
std::string draw_layouts(const Profile& profile);
// The first row is the header.
std::string draw_table(std::string_view id, const Table& table);

// "add.cpp:21", not escaped.
std::string place_of(const std::string& file, std::uint32_t line);

}  // namespace hostcore::tools
