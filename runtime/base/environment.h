#pragma once

#include <cstdlib>
#include <string>

namespace hostcore {

// The variable's value. One that is unset and one that is empty count the same.
inline std::string environment(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// For a switch that is off unless it is set.
inline bool is_switched_on(const char* name) {
  const std::string value = environment(name, "0");
  return value != "0" && value != "off";
}

}  // namespace hostcore
