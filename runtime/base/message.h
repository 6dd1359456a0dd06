#pragma once

#include <fmt/core.h>

#include <string>

namespace hostcore {

std::string format_message(fmt::string_view text, fmt::format_args arguments);

// fmt::format, compiled into the library once, so that users need not install fmt.
template <class... Arguments>
std::string message(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  return format_message(text, fmt::make_format_args(arguments...));
}

}  // namespace hostcore
