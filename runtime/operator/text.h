#pragma once

#include <sstream>
#include <string>

#include "hostcore/input_error.h"

// Messages, without fmt: the installed libraries do not depend on it.
namespace hostcore::project {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InputError(text(parts...));
}

// "a, b, c", from what `spell` makes of each item.
template <class Items, class Spell>
std::string listed(const Items& items, const Spell& spell) {
  std::string all;
  for (const auto& item : items) all += text(all.empty() ? "" : ", ", spell(item));
  return all;
}

template <class Items>
std::string listed(const Items& items) {
  return listed(items, [](const auto& item) { return item; });
}

}  // namespace hostcore::project
