#include "compiler/cube_work.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/object_file.h"

namespace hostcore::tools {
namespace {

// Entering a function and leaving it are no work, wherever it returns.
bool is_work(const std::string& callee) {
  return !starts_with_any(callee, {"__tsan_func_", "_Unwind_"}) && !holds(demangle(callee), "::~");
}

}  // namespace

Words WorkPlaces::flags() {
  return {"-S",
          "-O1",
          "-fno-inline",
          "-fno-optimize-sibling-calls",
          "-fno-sanitize=all",
          "-fsanitize=thread"};
}

WorkPlaces::WorkPlaces(std::string_view assembly) {
  std::map<std::string, std::string> files;  // by number
  std::string function;
  std::string place;
  for (const std::string_view written : split(assembly, '\n')) {
    std::string line(written);
    std::ranges::replace_if(
        line, [](char letter) { return letter == '\t' || letter == ','; }, ' ');
    const std::vector<std::string_view> parts = split(line, ' ');
    const Words words(parts.begin(), parts.end());
    if (words.empty()) continue;
    if (words[0].ends_with(':') && !words[0].starts_with('.')) {
      function = words[0].substr(0, words[0].size() - 1);
    } else if (words[0] == ".file" && words.size() > 2) {
      files[words[1]] = line.substr(line.find('"'));
    } else if (words[0] == ".loc" && words.size() > 3) {
      // Line 0 is for code that the compiler has merged.
      place = words[2] != "0" ? fmt::format("{}:{}:{}", files[words[1]], words[2], words[3]) : "";
    } else if (words[0] == ".set" && words.size() > 2) {
      functions_[words[1]].callees.insert(words[2]);
    } else if (is_among(words[0], {"call", "callq", "bl", "blr"}) && words.size() > 1) {
      const std::string callee = words[1].substr(0, words[1].find('@'));
      functions_[function].callees.insert(callee);
      if (is_work(callee) && !place.empty()) functions_[function].places.insert(place);
    }
  }
}

std::set<std::string> WorkPlaces::places_reached_from(std::string_view entry) const {
  std::set<std::string> places;
  std::set<std::string> seen;
  for (Words pending{std::string(entry)}; !pending.empty();) {
    const auto found = functions_.find(pending.back());
    pending.pop_back();
    if (found == functions_.end() || !seen.insert(found->first).second) continue;
    places.insert(found->second.places.begin(), found->second.places.end());
    pending.insert(pending.end(), found->second.callees.begin(), found->second.callees.end());
  }
  return places;
}

bool WorkPlaces::has_more_than(const WorkPlaces& other, std::string_view entry) const {
  return !std::ranges::includes(other.places_reached_from(entry), places_reached_from(entry));
}

}  // namespace hostcore::tools
