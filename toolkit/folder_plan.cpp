#include "toolkit/folder_plan.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <sstream>

#include "compiler/digest.h"
#include "compiler/process.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {

namespace fs = std::filesystem;

void FolderPlan::add_file(const fs::path& path, std::string text) {
  entries_[path.lexically_normal()] = {false, std::move(text)};
}

void FolderPlan::add_link(const fs::path& path, const fs::path& target) {
  entries_[path.lexically_normal()] = {true, target};
}

void FolderPlan::write(const fs::path& folder) const {
  for (const auto& [path, entry] : entries_) {
    const fs::path file = folder / path;
    const fs::path partial = fmt::format("{}.{}.partial", file.string(), getpid());
    create_directories(file.parent_path());
    if (entry.is_link) {
      remove(partial);
      fs::create_symlink(entry.text, partial);
    } else {
      // An untouched file causes no rebuild.
      if (is_regular_file(symlink_status(file)) && read_build_file(file) == entry.text) continue;
      write_build_file(partial, entry.text);
      if (entry.text.starts_with("#!"))
        permissions(partial, fs::perms(0111), fs::perm_options::add);
    }
    rename(partial, file);
  }
}

void FolderPlan::write_missing(const fs::path& folder) const {
  FolderPlan missing = *this;
  std::erase_if(missing.entries_, [&](const auto& entry) { return exists(folder / entry.first); });
  missing.write(folder);
}

// A digest of the whole plan, and then a path on each line.
std::string FolderPlan::manifest() const {
  Digest digest;
  std::string paths;
  for (const auto& [path, entry] : entries_) {
    digest.add(path.native()).add(entry.text);
    paths += path.native() + "\n";
  }
  return digest.hex() + "\n" + paths;
}

void FolderPlan::keep_up_to_date(const fs::path& folder) const {
  const fs::path record = folder / ".manifest";
  const auto last_manifest = [&] { return exists(record) ? read_build_file(record) : ""; };
  const std::string wanted = manifest();
  const auto is_there = [&](const auto& entry) {
    return exists(symlink_status(folder / entry.first));
  };
  const auto is_up_to_date = [&] {
    return last_manifest() == wanted && std::ranges::all_of(entries_, is_there);
  };
  if (is_up_to_date()) return;

  create_directories(folder);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(
      std::fopen((folder / ".lock").c_str(), "we"), std::fclose);
  if (lock == nullptr || flock(fileno(lock.get()), LOCK_EX) != 0)
    throw InputError(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  if (is_up_to_date()) return;

  const std::string last = last_manifest();
  std::istringstream lines(last.substr(last.find('\n') + 1));
  for (std::string path; std::getline(lines, path);) {
    std::error_code ignored;
    if (!entries_.contains(path)) remove(folder / path, ignored);
  }
  write(folder);
  write_build_file(record, wanted);
}

std::string fill_in(std::string_view text, const std::map<std::string, std::string>& values) {
  std::string filled;
  for (std::size_t mark = text.find('@'); mark != text.npos; mark = text.find('@')) {
    const std::size_t end = text.find('@', mark + 1);
    const auto value = end == text.npos
                           ? values.end()
                           : values.find(std::string(text.substr(mark + 1, end - mark - 1)));
    filled.append(text.substr(0, mark)).append(value != values.end() ? value->second : "@");
    text.remove_prefix((value != values.end() ? end : mark) + 1);
  }
  return filled.append(text);
}

void add_templates(FolderPlan& plan, const fs::path& inside, const fs::path& templates,
                   const std::map<std::string, std::string>& values) {
  for (const auto& entry : fs::recursive_directory_iterator(templates)) {
    if (entry.is_directory()) continue;
    fs::path name = entry.path().lexically_relative(templates);
    if (name.extension() == ".in") name.replace_extension();
    plan.add_file(inside / fill_in(name.native(), values), fill_in(read_build_file(entry), values));
  }
}

}  // namespace hostcore::tools
