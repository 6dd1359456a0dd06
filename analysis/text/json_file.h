#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace hostcore::tools {

// A file of at most 64 MiB and 64 levels, which may have comments. Throws InputError with its name.
nlohmann::json read_json_file(const std::string& path);

// The library's errors start with "[json.exception.kind] ", which tells a user nothing.
std::string without_json_prefix(const std::string& error);

}  // namespace hostcore::tools
