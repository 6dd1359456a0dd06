#pragma once

#include <cstdio>
#include <string>
#include <type_traits>

#include "base/message.h"
#include "hostcore/input_error.h"

// Messages, without fmt: the installed libraries do not depend on it.
namespace hostcore::project {

template <class Part>
void append_part(std::string& all, const Part& part) {
  if constexpr (std::is_floating_point_v<Part>) {
    char digits[32];
    all.append(digits, std::snprintf(digits, sizeof digits, "%g", static_cast<double>(part)));
  } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
    all += std::to_string(part);
  } else {
    static_assert(!std::is_enum_v<Part>, "it would be taken for a letter");
    all += part;
  }
}

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string all;
  (append_part(all, parts), ...);
  return all;
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InputError(text(parts...));
}

using hostcore::listed;

}  // namespace hostcore::project
