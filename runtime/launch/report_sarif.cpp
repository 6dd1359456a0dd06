#include <algorithm>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/message.h"
#include "hostcore/check.h"

namespace hostcore {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string as_uri(const std::string& path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        byte < 128 && (std::isalnum(byte) != 0 || std::strchr("/-._~", c) != nullptr);
    uri += is_plain ? std::string(1, c) : message("%{:02X}", byte);
  }
  return uri;
}

// Code hosts want paths from the top of the repository, and tests often run in a build folder.
Json artifact_of(const std::string& file) {
  std::error_code error;
  const fs::path path = fs::absolute(file, error).lexically_normal();
  if (fs::path(file).is_relative() && !fs::exists(path, error)) return {{"uri", as_uri(file)}};
  for (fs::path top = path.parent_path(); top != top.root_path(); top = top.parent_path()) {
    if (fs::exists(top / ".git", error)) return {{"uri", as_uri(path.lexically_relative(top))}};
  }
  return {{"uri", fs::path(file).is_relative() ? as_uri(file) : "file://" + as_uri(path)}};
}

// SARIF reads brackets as a link and braces as an argument.
std::string as_plain_text(const std::string& text) {
  std::string plain;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') plain += '\\';
    if (c == '{' || c == '}') plain += c;
    plain += c;
  }
  return plain;
}

Json result_of(const Fault& fault) {
  std::string text = fault.message;
  for (const std::string& note : fault.notes) text += "\n" + note;
  Json result{{"ruleId", name_of(fault.id)},
              {"level", name_of(fault.severity)},
              {"message", {{"text", as_plain_text(text)}}},
              {"occurrenceCount", std::max<std::uint64_t>(fault.occurrences, 1)}};
  Json location = Json::object();
  if (!fault.file.empty()) {
    location["physicalLocation"]["artifactLocation"] = artifact_of(fault.file);
    if (fault.line != 0) location["physicalLocation"]["region"]["startLine"] = fault.line;
  }
  if (!fault.kernel.empty())
    location["logicalLocations"] = Json::array({{{"name", fault.kernel}, {"kind", "function"}}});
  if (!location.empty()) result["locations"] = Json::array({location});
  return result;
}

}  // namespace

std::string report_sarif(std::span<const Fault> findings) {
  Json rules = Json::array();
  Json results = Json::array();
  for (const Fault& fault : findings) {
    const Json rule{{"id", name_of(fault.id)}};
    if (std::find(rules.begin(), rules.end(), rule) == rules.end()) rules.push_back(rule);
    results.push_back(result_of(fault));
  }
  const Json run{{"tool", {{"driver", {{"name", "hostcore"}, {"rules", rules}}}}},
                 {"results", results}};
  const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hostcore
