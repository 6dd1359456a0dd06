#include "project/source_set.h"

#include <algorithm>

#include "compiler/toolchain.h"
#include "operator/text.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

constexpr int kLevelsAbove = 3;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_installed(const std::string& name) {
  return is_file("/usr/include/" + name) ||
         std::ranges::any_of(find_installation().include_folders,
                             [&](const fs::path& folder) { return is_file(folder / name); });
}

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\xEF\xBB\xBF")));
}

// What follows each #include.
std::vector<std::string_view> include_operands(std::string_view text) {
  std::vector<std::string_view> operands;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line = skip_blanks(line); !line.starts_with('#')) continue;
    line = skip_blanks(line.substr(1));
    if (line.starts_with("include")) operands.push_back(skip_blanks(line.substr(7)));
  }
  return operands;
}

std::size_t shared_start(const std::string& left, const std::string& right) {
  return static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

}  // namespace

SourceSet::SourceSet(Paths sources, Paths folders, const Paths& other_files)
    : sources_(std::move(sources)), folders_(std::move(folders)) {
  for (const fs::path& source : sources_) read(source, other_files);
}

void SourceSet::read(const fs::path& file, const Paths& other_files) {
  const auto [entry, is_new] = texts_.try_emplace(fs::canonical(file));
  if (!is_new) return;
  entry->second = read_build_file(file);
  for (const std::string_view operand : include_operands(entry->second)) {
    const bool is_quoted = operand.starts_with('"');
    if (is_quoted || operand.starts_with('<')) {
      const std::size_t end = operand.find(is_quoted ? '"' : '>', 1);
      follow(file, std::string(operand.substr(1, end - 1)), is_quoted, other_files);
    } else {
      // A macro could name any of them.
      for (const fs::path& other : other_files) read(other, other_files);
    }
  }
}

void SourceSet::follow(const fs::path& includer, const std::string& name, bool is_quoted,
                       const Paths& other_files) {
  if (is_quoted && is_file(includer.parent_path() / name))
    return read(includer.parent_path() / name, other_files);
  if (!is_quoted && is_installed(name)) return;
  const auto take = [&](const fs::path folder) {
    if (!is_quoted) angle_folders_.insert(folder);
    read(folder / name, other_files);
  };
  for (const fs::path& folder : folders_) {
    if (is_file(folder / name)) return take(folder);
  }
  if (is_installed(name)) return;

  // The project's own CMake files would have added the folder. Of several, the nearest is meant.
  std::string nearest;
  for (const fs::path& other : other_files) {
    if (other.native().ends_with("/" + name) &&
        (nearest.empty() || shared_start(other, includer) > shared_start(nearest, includer))) {
      nearest = other;
    }
  }
  if (!nearest.empty()) {
    return take(folders_.emplace_back(nearest.substr(0, nearest.size() - name.size() - 1)));
  }
  // Or it is shared among projects, and named from a folder above them.
  fs::path above = includer.parent_path();
  for (int level = 0; level < kLevelsAbove && is_quoted; ++level) {
    above = above.parent_path();
    if (is_file(above / name)) return take(folders_.emplace_back(above));
  }
  const bool may_be_systems = !is_quoted && (name.find('/') == std::string::npos ||
                                             name.starts_with("sys/") || name.starts_with("bits/"));
  if (name.ends_with(".h") && !may_be_systems && !name.starts_with('/') &&
      name.find("..") == std::string::npos) {
    missing_.insert(name);
  }
}

bool SourceSet::mentions(std::string_view text) const {
  return std::ranges::any_of(
      texts_, [&](const auto& file) { return file.second.find(text) != std::string::npos; });
}

Words SourceSet::include_flags(const ScratchFolder& scratch, std::string_view substitute) const {
  Words flags;
  // A project's own math.h must not hide <math.h>, so -I is given only where it is needed.
  for (const fs::path& folder : folders_)
    flags = flags + Words{angle_folders_.contains(folder) ? "-I" : "-iquote", folder};
  for (const std::string& name : missing_) {
    const fs::path file = scratch / "substitutes" / name;
    create_directories(file.parent_path());
    write_build_file(file, project::text("#include <", substitute, ">\n"));
  }
  return flags + Words{"-idirafter", scratch / "substitutes"};
}

std::string SourceSet::note_on_substitutes() const {
  if (missing_.empty()) return "";
  return project::text("\nnote: hostcore's own API stood in for headers that were not found: ",
                       project::listed(missing_));
}

void SourceSet::add_to(Digest& digest) const {
  for (const fs::path& source : sources_) digest.add(source.native());
  for (const fs::path& folder : folders_) digest.add(folder.native());
  for (const auto& [file, text] : texts_) digest.add(file.native()).add(text);
}

void SourceSet::require_unchanged() const {
  for (const auto& [file, text] : texts_) {
    if (read_build_file(file) != text)
      project::refuse(file.string(), " changed while it was in use; try again");
  }
}

}  // namespace hostcore::tools
