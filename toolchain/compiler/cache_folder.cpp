#include "compiler/cache_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <map>

#include "compiler/digest.h"
#include "compiler/process.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {

namespace fs = std::filesystem;

fs::path cache_folder() {
  if (const fs::path own = environment("HOSTCORE_CACHE"); !own.empty()) return absolute(own);
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "hostcore";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache/hostcore";
  throw InputError("there is no folder for the build cache; set HOSTCORE_CACHE");
}

std::uint64_t cache_limit() {
  const std::string given = environment("HOSTCORE_CACHE_MB", "2048");
  if (const auto megabytes = to_number<std::uint32_t>(given))
    return std::uint64_t{*megabytes} << 20;
  throw InputError(
      fmt::format("HOSTCORE_CACHE_MB is a whole number of megabytes, not '{}'", given));
}

void trim_cache(const fs::path& folder, std::uint64_t limit) {
  struct Group {
    fs::file_time_type used = fs::file_time_type::min();
    std::uint64_t bytes = 0;
    std::vector<fs::path> files;
  };
  std::map<std::string, Group> by_key;
  std::uint64_t total = 0;
  std::error_code error;
  for (const auto& file : fs::directory_iterator(folder, error)) {
    // The user may have named a folder that holds other files.
    const std::string name = file.path().filename();
    const std::string kind = file.path().extension();
    if (name.find_first_not_of("0123456789abcdef") != Digest::kDigits ||
        (kind != ".so" && kind != ".inputs" && kind != ".partial" && kind != ".lock" &&
         kind != ".pch" && kind != ".seen")) {
      continue;
    }
    const std::uint64_t bytes = file.file_size(error);
    if (error) continue;
    Group& group = by_key[name.substr(0, Digest::kDigits)];
    group.used = std::max(group.used, file.last_write_time(error));
    group.bytes += bytes;
    group.files.push_back(file.path());
    total += bytes;
  }
  std::multimap<fs::file_time_type, const Group*> by_use;
  for (const auto& [key, group] : by_key) by_use.emplace(group.used, &group);
  const auto recently = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  for (const auto& [used, group] : by_use) {
    if (total <= limit || used > recently) return;
    for (const fs::path& file : group->files) remove(file, error);
    total -= group->bytes;
  }
}

std::string stamp_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{},{}.{},{}.{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string stamp_of_program(const std::string& program) {
  return stamp_of(holds(program, "/") ? fs::path(program) : find_program(program));
}

}  // namespace hostcore::tools
