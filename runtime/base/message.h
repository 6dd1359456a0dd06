#pragma once

#include <fmt/core.h>

#include <string>

#include "hostcore/export.h"
#include "hostcore/input_error.h"

namespace hostcore {

HOSTCORE_API std::string format_message(fmt::string_view text, fmt::format_args arguments);

// fmt::format, compiled into the library once, so that users need not install fmt.
template <class... Arguments>
std::string message(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  return format_message(text, fmt::make_format_args(arguments...));
}

// Throws an InputError with that message.
template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  throw InputError(format_message(text, fmt::make_format_args(arguments...)));
}

// "a, b, c", from what `spell` makes of each item.
template <class Items, class Spell>
std::string listed(const Items& items, const Spell& spell) {
  std::string all;
  for (const auto& item : items) all += message("{}{}", all.empty() ? "" : ", ", spell(item));
  return all;
}

template <class Items>
std::string listed(const Items& items) {
  return listed(items, [](const auto& item) { return item; });
}

}  // namespace hostcore
