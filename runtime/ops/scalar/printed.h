#pragma once

#include <string_view>

#include "machine/core.h"

namespace hostcore {

// Adds to the core's output. Past its limit, one last line says that the rest was dropped.
void append_printed(Core& core, std::string_view text);
bool has_room_to_print(const Core& core);

}  // namespace hostcore
