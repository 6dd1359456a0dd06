#include "project/cache_entry.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "compiler/cache_folder.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// Then the library's digest, a line of "STAMP DIGEST PATH" for each input, one of
// "absent PATH" for each file that would hide an input, and kLastLine.
constexpr std::string_view kFirstLine = "hostcore build cache, version 1";
constexpr std::string_view kLastLine = "end";
constexpr std::string_view kAbsent = "absent ";

// Empty if it cannot be read.
std::string digest_of(const fs::path& file) {
  try {
    return Digest().add(read_build_file(file)).hex();
  } catch (const InputError&) {
    return "";
  }
}

std::string path_in(const std::string& line) {
  return line.substr(std::min(line.find('/'), line.size()));
}

// A file that was only touched, or checked out again, keeps its digest.
bool is_unchanged(const std::string& line) {
  const std::string file = path_in(line);
  if (line.starts_with(kAbsent)) return access(file.c_str(), F_OK) != 0;
  return line.starts_with(stamp_of(file) + " ") || holds(line, " " + digest_of(file) + " ");
}

// Where the environment has the compiler look for an input before the place that had it.
std::set<fs::path> places_tried_first(const Words& inputs) {
  const std::string folders = environment("CPATH") + ":" + environment("CPLUS_INCLUDE_PATH");
  std::set<fs::path> places;
  Paths earlier;
  for (const std::string_view folder : split(folders, ':')) {
    const std::string start = (fs::absolute(folder) / "").lexically_normal();
    for (const std::string& input : inputs) {
      const std::string file = fs::absolute(input).lexically_normal();
      if (!file.starts_with(start)) continue;
      for (const fs::path& other : earlier) places.insert(other / file.substr(start.size()));
    }
    earlier.emplace_back(start);
  }
  return places;
}

bool has_changed_since(const fs::path& file, std::chrono::system_clock::time_point time) {
  struct stat status {};
  return stat(file.c_str(), &status) != 0 ||
         std::chrono::seconds(status.st_ctim.tv_sec) +
                 std::chrono::nanoseconds(status.st_ctim.tv_nsec) >
             time.time_since_epoch();
}

}  // namespace

// Those between the first and the last; none if the list is absent or damaged.
Words CacheEntry::read_lines() const {
  try {
    const std::string text = read_build_file(stem_ + ".inputs");
    const auto lines = split(text, '\n');
    if (lines.size() < 3 || lines.front() != kFirstLine || lines.back() != kLastLine) return {};
    return {lines.begin() + 1, lines.end() - 1};
  } catch (const InputError&) {
    return {};
  }
}

std::optional<fs::path> CacheEntry::verified_library() const {
  const Words lines = read_lines();
  if (lines.empty() || !std::all_of(lines.begin() + 1, lines.end(), is_unchanged))
    return std::nullopt;
  const fs::path library = fmt::format("{}-{}.so", stem_, lines[0]);
  if (digest_of(library) != lines[0]) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(stem_ + ".inputs", fs::file_time_type::clock::now(), ignored);
  return library;
}

Paths CacheEntry::inputs() const {
  Paths files;
  for (const std::string& line : read_lines()) {
    if (holds(line, "/") && !line.starts_with(kAbsent)) files.emplace_back(path_in(line));
  }
  return files;
}

fs::path CacheEntry::store(const fs::path& built, const Words& inputs,
                           std::chrono::system_clock::time_point started) const {
  const std::string digest = digest_of(built);
  std::string text = fmt::format("{}\n{}\n", kFirstLine, digest);
  for (const std::string& input : std::set(inputs.begin(), inputs.end())) {
    const fs::path file = fs::absolute(input);
    // The build's own generated files are gone, and the key stands for them.
    if (!exists(file)) continue;
    const std::string known = stamp_of(file) + " " + digest_of(file);
    text +=
        fmt::format("{} {}\n", has_changed_since(file, started) ? "unknown" : known, file.string());
  }
  for (const fs::path& place : places_tried_first(inputs)) {
    if (access(place.c_str(), F_OK) != 0) text += fmt::format("{}{}\n", kAbsent, place.string());
  }
  if (const Words old = read_lines(); !old.empty() && old[0].size() == Digest::kDigits) {
    std::error_code ignored;
    fs::remove(fmt::format("{}-{}.so", stem_, old[0]), ignored);
  }
  fs::path library = fmt::format("{}-{}.so", stem_, digest);
  rename(built, library);
  write_build_file(built, fmt::format("{}{}\n", text, kLastLine));
  fs::rename(built, stem_ + ".inputs");
  return library;
}

}  // namespace hostcore::tools
