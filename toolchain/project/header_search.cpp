#include "project/header_search.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.h"
#include "compiler/process.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostSourceBytes = 16 << 20;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored);
}

// Builds and installs leave copies of the sources behind.
bool is_skipped(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || is_among(name, {"build", "build_out", "node_modules"}) ||
         exists(folder / "CMakeCache.txt", ignored);
}

// Up to the folder that holds .git. An unpacked archive has none, and gets a few levels.
Paths list_ancestors(fs::path folder) {
  constexpr std::size_t kLevelsWithoutGit = 5;
  Paths ancestors;
  for (; folder.has_relative_path() && folder != "/usr" && folder != "/usr/local";
       folder = folder.parent_path()) {
    ancestors.push_back(folder);
    if (std::error_code ignored; exists(folder / ".git", ignored)) return ancestors;
  }
  ancestors.resize(std::min(ancestors.size(), kLevelsWithoutGit));
  return ancestors;
}

// A build copies each op_kernel's files into a folder named after the operator, so one kernel may
// include another's header as ../other/x.h.
bool is_named(std::string path, std::string_view name) {
  while (name.starts_with("../") || name.starts_with("./")) name.remove_prefix(name.find('/') + 1);
  const std::string ending = "/" + std::string(name);
  if (path.ends_with(ending)) return true;
  constexpr std::string_view kCopied = "/op_kernel";
  return path.ends_with(name.substr(name.rfind('/') + 1)) && holds(path, kCopied) &&
         path.erase(path.rfind(kCopied), kCopied.size()).ends_with(ending);
}

ChipFolder kind_of_name(std::string_view name, const Chip& chip) {
  constexpr std::pair<std::string_view, Arch> kFolders[] = {
      {"arch35", Arch::Ascend950},  {"arch22", Arch::A2},         {"arch32", Arch::A2},
      {"arch20", Arch::Ascend310P}, {"arch31", Arch::Ascend310P}, {"arch30", Arch::Ascend310B}};
  if (name.size() != 6 || !name.starts_with("arch") ||
      name.find_first_not_of("0123456789", 4) != std::string_view::npos) {
    return ChipFolder::None;
  }
  return std::ranges::count(kFolders, std::pair(name, chip.arch)) != 0 ? ChipFolder::Own
                                                                       : ChipFolder::Another;
}

// Where two paths part, from the last slash that they share.
std::string_view rest_after_shared(const std::string& path, const std::string& other) {
  const auto shared = std::ranges::mismatch(path, other).in1 - path.begin();
  return std::string_view(path).substr(path.rfind('/', shared - 1));
}

}  // namespace

bool is_source(const fs::path& file) {
  return is_among(file.extension().native(), {".cpp", ".cc", ".cxx", ".asc"});
}

std::optional<Paths> list_sources(const fs::path& root) {
  Paths files;
  std::size_t entries = 0;
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(root, fs::directory_options::skip_permission_denied); walk != Walk(); ++walk) {
    if (++entries > kMostProjectFiles) return std::nullopt;
    const fs::path& path = walk->path();
    std::error_code ignored;
    if (walk->is_directory(ignored)) {
      if (is_skipped(path)) {
        walk.disable_recursion_pending();
      } else if (walk->is_symlink(ignored) && path.filename().native().starts_with("op_")) {
        for (const auto& inner : fs::directory_iterator(path)) {
          if (inner.is_regular_file(ignored)) files.push_back(inner.path());
        }
      }
    } else if (is_source(path)
                   ? walk->is_regular_file(ignored) && walk->file_size(ignored) <= kMostSourceBytes
                   : is_among(path.extension().native(), {".h", ".hpp", ".inc", ".inl", ".cce"})) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

ChipFolder chip_folder_of(const fs::path& file, const Chip& chip) {
  const std::string& path = file.native();
  for (const char* side : {"/op_host/", "/op_kernel/"}) {
    const std::size_t start = path.rfind(side);
    if (start == std::string::npos) continue;
    for (const std::string_view folder : split(std::string_view(path).substr(start), '/')) {
      if (const ChipFolder kind = kind_of_name(folder, chip); kind != ChipFolder::None) return kind;
    }
  }
  return ChipFolder::None;
}

bool is_for_another_chip(const fs::path& file, const Chip& chip) {
  const std::string stem = file.stem();
  return chip_folder_of(file, chip) == ChipFolder::Another ||
         std::ranges::any_of(split(stem, '_'), [&](std::string_view part) {
           return kind_of_name(part, chip) == ChipFolder::Another;
         });
}

HeaderSearch::HeaderSearch(const fs::path& home, Paths files, const Chip& chip, bool is_for_kernel)
    : ancestors_(list_ancestors(home)),
      files_(std::move(files)),
      chip_(&chip),
      is_for_kernel_(is_for_kernel) {
  for (const fs::path& ancestor : ancestors_) {
    for (const char* name : {"include", "inc", "common/include", "common/inc"}) {
      if (is_folder(ancestor / name)) include_folders_.push_back(ancestor / name);
    }
  }
}

bool HeaderSearch::is_other_sides(const fs::path& file) const {
  return holds(file.native(), is_for_kernel_ ? "/op_host/" : "/op_kernel/");
}

fs::path HeaderSearch::best_of(const Paths& files, const fs::path& includer,
                               const std::string& name) const {
  const auto rank = [&](const fs::path& file) {
    const std::string& path = file.native();
    const auto shared = std::ranges::mismatch(path, includer.native()).in1 - path.begin();
    const std::string_view rest = rest_after_shared(path, includer.native());
    const ChipFolder folder = chip_folder_of(file, *chip_);
    // A host shares its own kernel's tiling header, whatever its neighbours' hosts have.
    const bool is_own = !ancestors_.empty() && path.starts_with((ancestors_[0] / "").native());
    return std::tuple(!holds(rest, "/test"), folder != ChipFolder::Another,
                      !is_other_sides(file) || (is_own && !is_for_kernel_), is_own,
                      folder == ChipFolder::Own, shared, !is_other_sides(file));
  };
  fs::path best;
  for (const fs::path& file : files) {
    if (is_named(file, name) && (best.empty() || rank(file) > rank(best))) best = file;
  }
  return best;
}

const Paths& HeaderSearch::neighbours() {
  if (neighbours_) return *neighbours_;
  Paths& found = neighbours_.emplace();
  const auto add = [&](const fs::path& folder) {
    if (!is_folder(folder)) return;
    const Paths files = list_sources(folder).value_or(Paths());
    found.insert(found.end(), files.begin(), files.end());
  };
  for (std::size_t level = 1; level < ancestors_.size(); ++level) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(ancestors_[level], ignored)) {
      const fs::path& folder = entry.path();
      if (folder == ancestors_[level - 1] || !entry.is_directory(ignored)) continue;
      if (is_among(folder.filename().native(), {"include", "inc", "src", "common", "utils", "util",
                                                "third_party", "3rdparty", "3rd"})) {
        add(folder);
      } else {
        add(folder / side_folder());
        // Large repositories sort their operators into families.
        if (level != 2 || is_skipped(folder)) continue;
        for (const auto& inner : fs::directory_iterator(folder, ignored))
          add(inner.path() / side_folder());
      }
    }
  }
  return found;
}

fs::path HeaderSearch::find(const fs::path& includer, const std::string& name) {
  const fs::path own = best_of(files_, includer, name);
  if (!own.empty() && !(is_for_kernel_ && is_other_sides(own))) return own;
  // A header that projects share may be named from a folder above it.
  constexpr std::size_t kLevelsAbove = 3;
  Paths above = list_ancestors(includer.parent_path().lexically_normal().parent_path());
  above.resize(std::min(above.size(), kLevelsAbove));
  above.insert(above.end(), ancestors_.begin(), ancestors_.end());
  for (const fs::path& ancestor : above) {
    if (std::error_code ignored; own.empty() && is_regular_file(ancestor / name, ignored))
      return ancestor / name;
  }
  const fs::path other = best_of(neighbours(), includer, name);
  return other.empty() || (!own.empty() && is_other_sides(other)) ? own : other;
}

fs::path HeaderSearch::find_anywhere(const std::string& name) {
  const auto is_root = [](const fs::path& folder) {
    return std::ranges::any_of(Choices{".git", "LICENSE", "CMakeLists.txt", "setup.py", "build.sh"},
                               [&](std::string_view sign) {
                                 std::error_code ignored;
                                 return exists(folder / sign, ignored);
                               });
  };
  const auto root = std::find_if(ancestors_.rbegin(), ancestors_.rend(), is_root);
  if (root == ancestors_.rend()) return {};
  if (!repository_) repository_ = list_sources(*root).value_or(Paths());
  fs::path found;
  for (const fs::path& file : *repository_) {
    if (!is_named(file, name) || is_other_sides(file) || is_for_another_chip(file, *chip_) ||
        holds(rest_after_shared(file.native(), ancestors_[0] / ""), "/test")) {
      continue;
    }
    if (!found.empty() && read_build_file(file) != read_build_file(found)) return {};
    found = file;
  }
  return found;
}

fs::path HeaderSearch::find_in_common(const std::string& name) const {
  for (const fs::path& ancestor : ancestors_) {
    fs::path file = ancestor / "common" / side_folder() / name;
    if (std::error_code ignored; is_regular_file(file, ignored)) return file;
  }
  return {};
}

Paths HeaderSearch::sources_nearby(const Paths& folders) {
  if (ancestors_.empty()) return {};
  std::set<fs::path> all(files_.begin(), files_.end());
  all.insert(neighbours().begin(), neighbours().end());
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, ignored)) all.insert(entry.path());
  }
  const std::string home = ancestors_[0] / "";
  Paths sources;
  std::ranges::copy_if(all, std::back_inserter(sources), [&](const fs::path& file) {
    return is_source(file) && !is_other_sides(file) && is_regular_file(file, ignored) &&
           !holds(rest_after_shared(file.native(), home), "/test");
  });
  std::ranges::stable_sort(sources, std::greater(), [&](const fs::path& file) {
    return file.native().size() - rest_after_shared(file.native(), home).size();
  });
  return sources;
}

Paths HeaderSearch::cmake_lists(const fs::path& folder) const {
  Paths folders(ancestors_.rbegin(), ancestors_.rend());
  if (folders.empty()) return {};
  for (const fs::path& side : {ancestors_[0] / "op_host", ancestors_[0] / "op_kernel", folder}) {
    if (std::ranges::count(folders, side) == 0) folders.push_back(side);
  }
  Paths files;
  for (const fs::path& one : folders) {
    if (std::error_code ignored; is_regular_file(one / "CMakeLists.txt", ignored))
      files.push_back(one / "CMakeLists.txt");
  }
  return files;
}

bool HeaderSearch::is_in_repository(const fs::path& path) const {
  return !ancestors_.empty() && (path / "").native().starts_with((ancestors_.back() / "").native());
}

Paths HeaderSearch::cmake_files() const {
  Paths files;
  std::error_code ignored;
  for (const fs::path& ancestor : ancestors_) {
    if (files.empty()) files.push_back(ancestor / side_folder() / "CMakeLists.txt");
    files.push_back(ancestor / "CMakeLists.txt");
    const auto first = static_cast<std::ptrdiff_t>(files.size());
    for (const auto& entry : fs::directory_iterator(ancestor / "cmake", ignored)) {
      if (entry.path().extension() == ".cmake") files.push_back(entry.path());
    }
    std::sort(files.begin() + first, files.end());
  }
  std::erase_if(files, [&](const fs::path& file) { return !is_regular_file(file, ignored); });
  return files;
}

}  // namespace hostcore::tools
