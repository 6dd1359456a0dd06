#pragma once

#include <string>
#include <string_view>

// Names for generated code.
namespace hostcore::tools {

// A keyword of C++, or a name that the compiler reserves.
bool is_keyword(std::string_view word);

// AddCustom gives add_custom, and GRUCell gru_cell or, by capitals, g_r_u_cell.
std::string snake_case(const std::string& type, bool by_capitals = false);

}  // namespace hostcore::tools
