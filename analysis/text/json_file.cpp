#include "text/json_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "hostcore/input_error.h"
#include "tensors/input_file.h"

namespace hostcore::tools {

nlohmann::json read_json_file(const std::string& path) {
  using nlohmann::json;
  constexpr std::uint64_t kMostBytes = 64 << 20;
  constexpr int kMostLevels = 64;
  const InputFile file(path);
  if (file.size() > kMostBytes) throw InputError(path + " is larger than 64 MiB");
  const std::string text = file.head(kMostBytes);
  if (text.find('\0') != std::string::npos)
    throw InputError(path + " is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  const auto refuse_deep = [&](int depth, json::parse_event_t, json&) {
    if (depth > kMostLevels) throw InputError(path + " is nested too deeply");
    return true;
  };
  try {
    return json::parse(text, refuse_deep, true, true);
  } catch (const json::exception& error) {
    throw InputError(
        fmt::format("{} is not JSON in UTF-8: {}", path, without_json_prefix(error.what())));
  }
}

std::string without_json_prefix(const std::string& error) {
  return error.starts_with("[json.") ? error.substr(error.find(' ') + 1) : error;
}

}  // namespace hostcore::tools
