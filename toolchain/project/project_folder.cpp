#include "project/project_folder.h"

#include <algorithm>
#include <cctype>

#include "base/message.h"
#include "compiler/tokens.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

bool is_under(const fs::path& file, const fs::path& folder) {
  return file.native().starts_with(folder.native() + "/");
}

template <class Items>
bool lists(const Items& items, const std::string& item) {
  return std::ranges::find(items, item) != items.end();
}

// Kernels, callers, tests and hand-written aclnn layers lie among host sources in some projects.
bool is_foreign_to_host(const fs::path& path, const std::string& text) {
  return path.filename().native().starts_with("aclnn") ||
         holds_any(text, {"__global__", "\"opdev/", "<opdev/", "int main(", "gtest/", "torch/",
                          "REGISTER_CUSTOM_OP"});
}

}  // namespace

bool is_named_after(std::string_view name, std::string_view op) {
  const auto letters = [](std::string_view text) {
    std::string plain;
    for (const unsigned char letter : text) {
      if (letter != '_') plain += static_cast<char>(std::tolower(letter));
    }
    return plain;
  };
  return letters(name) == letters(op);
}

ProjectFolder::Source ProjectFolder::read_source(const fs::path& file) {
  Source source{file, read_build_file(file)};
  if (!holds(source.text, "OP_ADD") && !holds(source.text, "IMPL_OP")) return source;
  const Tokens tokens(source.text);
  for (Tokens::Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i + 1] != "(") continue;
    if (tokens[i].starts_with("IMPL_OP")) source.implements.emplace_back(tokens[i + 2]);
    if (tokens[i] == "OP_ADD") source.defines.emplace_back(tokens[i + 2]);
  }
  return source;
}

ProjectFolder::ProjectFolder(const std::string& name, const Words& flags)
    : given_folders_(given_include_folders(flags)) {
  std::error_code ignored;
  const std::size_t colon = fs::is_directory(name, ignored) ? std::string::npos : name.rfind(':');
  const std::string folder = name.substr(0, colon);
  if (!fs::is_directory(folder, ignored)) reject("{} is not a folder", folder);
  root_ = fs::canonical(folder);
  if (root_.filename() == "op_host" || root_.filename() == "op_kernel") root_ = root_.parent_path();

  const std::optional<Paths> files = list_sources(root_);
  if (!files)
    reject("{} has over {} files; name the operator's own folder", root_.string(),
           kMostProjectFiles);
  files_ = *files;
  bool has_host_folder = false;
  for (const fs::path& file : files_) {
    if (!is_source(file)) continue;
    has_host_folder = has_host_folder || file.parent_path().filename() == "op_host";
    for (const std::string& op : sources_.emplace_back(read_source(file)).defines) {
      if (!lists(operators_, op)) operators_.push_back(op);
    }
  }

  if (operators_.empty() && !has_host_folder)
    reject("{} is not an operator project: it has no op_host sources and no OP_ADD", folder);
  const std::string wanted = colon == std::string::npos ? "" : name.substr(colon + 1);
  if (operators_.empty()) operators_ = {wanted};
  if (wanted.empty()) return;
  const auto found = std::ranges::find_if(
      operators_, [&](const std::string& op) { return is_named_after(wanted, op); });
  if (found == operators_.end())
    reject("{} has no operator {}; it has {}", folder, wanted, listed(operators_));
  operators_ = {lists(operators_, wanted) ? wanted : *found};
}

fs::path ProjectFolder::host_folder(const std::string& op) const {
  // The shallowest definition is the project's own; deeper ones are old versions or samples.
  Paths found;
  const auto depth = [](const fs::path& path) { return std::distance(path.begin(), path.end()); };
  const bool is_defined =
      std::ranges::any_of(sources_, [&](const Source& one) { return lists(one.defines, op); });
  for (const Source& source : sources_) {
    fs::path folder = source.path.parent_path();
    if (chip_folder_of(source.path, default_chip()) != ChipFolder::None &&
        folder.filename() != "op_host")
      folder = folder.parent_path();
    if (is_defined ? !lists(source.defines, op) : folder.filename() != "op_host") continue;
    if (!found.empty() && depth(folder) < depth(found[0])) found.clear();
    if (found.empty() || (depth(folder) == depth(found[0]) && folder != found.back()))
      found.push_back(folder);
  }
  if (found.size() > 1) {
    reject("the operator is defined in both {} and {}; name the folder of one project",
           found[0].string(), found[1].string());
  }
  for (fs::path folder = found.at(0); is_under(folder, root_); folder = folder.parent_path()) {
    if (folder.filename() == "op_host") return folder;
  }
  return found[0];
}

bool ProjectFolder::is_included(const Source& source) const {
  const std::string name = source.path.filename();
  return std::ranges::any_of(sources_, [&](const Source& other) {
    return other.path.parent_path() == source.path.parent_path() &&
           holds(other.text, "\n#include \"" + name + "\"");
  });
}

const Chip& ProjectFolder::chip_with(const std::string& op, const Chip& wanted) const {
  const auto is_defined_for = [&](const Chip& chip) {
    return std::ranges::any_of(sources_, [&](const Source& source) {
      return lists(source.defines, op) && chip_folder_of(source.path, chip) != ChipFolder::Another;
    });
  };
  const auto other = std::ranges::find_if(known_chips(), is_defined_for);
  return is_defined_for(wanted) || other == known_chips().end() ? wanted : *other;
}

// A chip's folder with an OpDef of its own is a whole host side. Otherwise it replaces the files of
// the same name, and the tiling function.
bool ProjectFolder::is_replaced(const Source& source, const std::string& op,
                                const Chip& chip) const {
  const ChipFolder folder = chip_folder_of(source.path, chip);
  if (folder != ChipFolder::None) return folder == ChipFolder::Another;
  const auto registers_tiling = [&](const Source& one) {
    return lists(one.implements, op) && holds(one.text, "IMPL_OP_OPTILING");
  };
  return std::ranges::any_of(sources_, [&](const Source& other) {
    if (registers_tiling(source) && registers_tiling(other) && source.defines.empty() &&
        is_for_another_chip(source.path, chip) && !is_for_another_chip(other.path, chip)) {
      return true;
    }
    if (other.path.parent_path().parent_path() != source.path.parent_path() ||
        chip_folder_of(other.path, chip) != ChipFolder::Own) {
      return false;
    }
    return lists(other.defines, op) || other.path.filename() == source.path.filename() ||
           (registers_tiling(other) && registers_tiling(source) && source.defines.empty());
  });
}

SourceSet ProjectFolder::host_sources(const std::string& op, const Chip& chip) const {
  if (const Chip& other = chip_with(op, chip); &other != &chip)
    reject("{} is defined only in another chip's folder, not for {}; give --chip {}", op, chip.name,
           other.name);
  const fs::path folder = host_folder(op);
  const fs::path home = folder == root_ ? root_ : folder.parent_path();
  // An operator's own files come first. The others' are left out: their names often clash.
  Paths chosen;
  std::ptrdiff_t own = 0;
  for (const Source& source : sources_) {
    if (!is_under(source.path, home) || is_replaced(source, op, chip)) continue;
    const bool is_own = lists(source.defines, op) || lists(source.implements, op);
    const bool is_anothers = !op.empty() && !(source.defines.empty() && source.implements.empty());
    if (is_own && is_under(source.path, source.defines.empty() ? home : folder)) {
      if (is_included(source)) continue;
      chosen.insert(chosen.begin() + (source.defines.empty() ? own : 0), source.path);
      ++own;
    } else if (is_under(source.path, folder) && !is_anothers &&
               !is_foreign_to_host(source.path, source.text) && !is_included(source)) {
      chosen.push_back(source.path);
    }
  }
  Paths folders = given_folders_;
  for (const fs::path& file : chosen) {
    if (chip_folder_of(file, chip) == ChipFolder::Own) folders.push_back(file.parent_path());
  }
  folders.push_back(folder);
  const HeaderSearch search(home, files_, chip, false);
  SourceSet sources(chosen, folders, search, read_cmake_flags(search, folder, op));
  // A family of operators may register all its tiling functions in one shared file.
  if (!sources.mentions("SetTiling(") && !sources.mentions(".Tiling(")) {
    for (const fs::path& file : sources.sources_nearby()) {
      if (is_under(file, home) || is_for_another_chip(file, chip)) continue;
      const Source source = read_source(file);
      if (lists(source.implements, op) && !lists(source.defines, op)) sources.add_source(file);
    }
  }
  return sources;
}

SourceSet ProjectFolder::kernel_sources(const std::string& op, const std::string& stem,
                                        const Chip& chip) const {
  const fs::path host = host_folder(operators_[0].empty() ? "" : op);
  const fs::path home = host == root_ ? root_ : host.parent_path();
  const auto rank = [&](const Source& source) {
    const bool in_op_kernel = holds(source.path.lexically_relative(home).native(), "op_kernel/");
    if (!is_under(source.path, home) || !(in_op_kernel || holds(source.text, "__global__")))
      return 0;
    const ChipFolder folder = chip_folder_of(source.path, chip);
    if (folder == ChipFolder::Another) return 0;
    const Tokens tokens(source.text);
    bool names_entry = false;
    for (Tokens::Index i = 0; i < tokens.size() && !names_entry; ++i)
      names_entry = tokens[i] == "void" && is_named_after(tokens[i + 1], op);
    const bool is_named = is_named_after(source.path.stem().native(), stem.empty() ? op : stem);
    const bool replaces =
        folder == ChipFolder::Own && (is_named || names_entry) && holds(source.text, "__global__");
    return 1 + (replaces ? 32 : 0) + (in_op_kernel ? 16 : 0) + (is_named ? 8 : 0) +
           (names_entry ? 4 : 0) + (holds(source.text, "__global__") ? 2 : 0) +
           (source.path.parent_path() == home / "op_kernel" ? 1 : 0);
  };
  Paths best;
  int best_rank = 1;
  for (const Source& source : sources_) {
    const int own = rank(source);
    if (own > best_rank) best.clear();
    if (own >= best_rank) best.push_back(source.path);
    best_rank = std::max(best_rank, own);
  }
  if (best.empty())
    reject("{} has no kernel: {} has no op_kernel source for {}", op, home.string(), chip.name);
  if (best.size() > 1) {
    reject("cannot tell which file is the kernel of {}: {}; name it after the operator", op,
           listed(best, [](const fs::path& path) { return path.string(); }));
  }
  Paths folders = given_folders_;
  folders.insert(folders.end(), {best[0].parent_path(), home / "op_kernel"});
  const HeaderSearch search(home, files_, chip, true);
  return {best, folders, search, read_cmake_flags(search, best[0].parent_path(), op)};
}

}  // namespace hostcore::tools
