#include "project/source_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/message.h"
#include "compiler/toolchain.h"
#include "compiler/toolkit_headers.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// Generated headers lie this deep in their folder, so that a name may start with ../
constexpr std::string_view kDepth = "1/2/3/4/5/6";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_ours(const std::string& name) {
  return std::ranges::any_of(find_installation().include_folders,
                             [&](const fs::path& folder) { return is_file(folder / name); });
}

// A project's own math.h must not hide <math.h>.
bool may_be_systems(const std::string& name) {
  return !holds(name, ".") || name.starts_with("sys/") || name.starts_with("bits/") ||
         (!holds(name, "/") && is_file("/usr/include/" + name)) || name == "float.h" ||
         name == "stddef.h" || name == "stdarg.h";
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

void write_forwarder(const fs::path& folder, const std::string& name, const std::string& operand) {
  const fs::path file = (folder / kDepth / name).lexically_normal();
  if (!file.native().starts_with(folder.lexically_normal().native())) return;
  create_directories(file.parent_path());
  write_build_file(file, "#include " + operand + "\n");
}

}  // namespace

Paths given_include_folders(const Words& flags) {
  Paths folders;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  return folders;
}

SourceSet::SourceSet(Paths sources, Paths folders, HeaderSearch search, CmakeFlags cmake)
    : sources_(std::move(sources)),
      folders_(std::move(folders)),
      search_(std::move(search)),
      cmake_(std::move(cmake)) {
  folders_.insert(folders_.end(), cmake_.folders.begin(), cmake_.folders.end());
  folders_.insert(folders_.end(), search_.include_folders().begin(),
                  search_.include_folders().end());
  for (const fs::path& source : sources_) read(source);
}

void SourceSet::read(const fs::path& file) {
  const auto [entry, is_new] = texts_.try_emplace(fs::canonical(file));
  if (!is_new) return;
  entry->second = read_build_file(file);
  for (const std::string_view operand : include_operands(entry->second)) {
    const bool is_quoted = operand.starts_with('"');
    if (is_quoted || operand.starts_with('<')) {
      const std::size_t end = operand.find(is_quoted ? '"' : '>', 1);
      follow(file, std::string(operand.substr(1, end - 1)), is_quoted);
      continue;
    }
    // A macro could name any header near it.
    for (const fs::path& other : list_sources(file.parent_path()).value_or(Paths())) {
      if (!is_source(other) && is_file(other)) read(other);
    }
  }
}

void SourceSet::follow(const fs::path& includer, const std::string& name, bool is_quoted) {
  if (is_quoted && is_file(includer.parent_path() / name))
    return read(includer.parent_path() / name);
  if ((!is_quoted && may_be_systems(name)) || found_.contains(name) || missing_.contains(name))
    return;
  const auto take = [&](const fs::path& file) { read(found_[name] = absolute(file)); };
  for (const fs::path& folder : folders_) {
    // A CMake file may name a copy of the toolkit's own headers, which our libraries do not match.
    const bool is_toolkits = !search_.is_for_kernel() && !name.starts_with("log/") &&
                             std::ranges::count(cmake_.folders, folder) != 0 && is_ours(name);
    if (!is_toolkits && is_file(folder / name)) return take(folder / name);
  }
  if (is_ours(name)) {
    if (const fs::path file = search_.find_in_common(name); !file.empty()) take(file);
    return;
  }
  if (is_file("/usr/include/" + name) || may_be_systems(name)) return;
  if (const fs::path file = search_.find(includer, name); is_file(file)) return take(file);
  if (stand_in_for_header(name, search_.is_for_kernel(), search_.chip()).empty()) {
    if (const fs::path file = search_.find_anywhere(name); is_file(file)) return take(file);
  }
  missing_.insert(name);
}

Paths SourceSet::sources_nearby() {
  std::set<fs::path> folders;
  for (const auto& [file, text] : texts_) folders.insert(file.parent_path());
  Paths sources = search_.sources_nearby({folders.begin(), folders.end()});
  std::erase_if(sources, [&](const fs::path& file) { return texts_.contains(canonical(file)); });
  return sources;
}

bool SourceSet::mentions(std::string_view text) const {
  return std::ranges::any_of(texts_, [&](auto& file) { return holds(file.second, text); }) ||
         std::ranges::any_of(cmake_.flags, [&](auto& flag) { return holds(flag, text); });
}

// Each header that was found gets a file of its name that includes it. Giving the compiler their
// folders instead would let one operator's common.h hide another's.
Words SourceSet::include_flags(const fs::path& scratch, bool is_lenient) const {
  const bool is_for_kernel = search_.is_for_kernel();
  for (const char* kind : {"found", "quoted", "missing"})
    create_directories(scratch / kind / kDepth);
  for (const auto& [name, file] : found_) {
    write_forwarder(scratch / (may_be_systems(name) ? "quoted" : "found"), name,
                    fmt::format("\"{}\"", file.string()));
  }
  for (const std::string& name : missing_) {
    std::string ours = stand_in_for_header(name, is_for_kernel, search_.chip());
    if (ours.empty() && is_lenient) ours = header_of_whole_api(is_for_kernel);
    if (!ours.empty()) write_forwarder(scratch / "missing", name, "<" + ours + ">");
  }
  Words flags = cmake_.flags +
                Words{"-I", scratch / "found" / kDepth, "-iquote", scratch / "quoted" / kDepth};
  // These serve a name that a macro gives.
  for (const fs::path& folder : folders_) flags = flags + Words{"-idirafter", folder};
  return flags + Words{"-idirafter", scratch / "missing" / kDepth};
}

std::string SourceSet::note_on_missing_headers(std::string_view output) const {
  if (const std::string name = missing_header(output); !name.empty()) {
    return fmt::format(
        "\nnote: {} is not one of the toolkit's headers, and the repository has none or several; "
        "-I names the folder that holds it, and --lenient puts the whole API in its place",
        name);
  }
  Words replaced;
  for (const std::string& name : missing_) {
    if (!stand_in_for_header(name, search_.is_for_kernel(), search_.chip()).empty())
      replaced.push_back(name);
  }
  if (replaced.empty()) return "";
  return "\nnote: hostcore's whole API stood in for these toolkit headers: " + listed(replaced);
}

void SourceSet::add_to(Digest& digest) const {
  for (const fs::path& source : sources_) digest.add(source.native());
  for (const fs::path& folder : folders_) digest.add(folder.native());
  for (const std::string& flag : cmake_.flags) digest.add(flag);
  for (const auto& [name, file] : found_) digest.add(name).add(file.native());
  for (const auto& [file, text] : texts_) digest.add(file.native()).add(text);
}

void SourceSet::require_unchanged() const {
  for (const auto& [file, text] : texts_) {
    if (read_build_file(file) != text)
      reject("{} changed while it was in use; try again", file.string());
  }
}

}  // namespace hostcore::tools
