#include "project/project_folder.h"

#include <algorithm>
#include <cctype>

#include "compiler/tokens.h"
#include "operator/text.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using project::listed;
using project::refuse;

constexpr std::size_t kMostEntries = 100'000;
constexpr std::uintmax_t kMostSourceBytes = 16 << 20;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_source(const fs::path& file) {
  return is_one_of(file.extension().native(), {".cpp", ".cc", ".cxx", ".asc"});
}

// Builds and installs leave copies of the sources behind.
bool is_skipped(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || is_one_of(name, {"build", "build_out", "node_modules"}) ||
         exists(folder / "CMakeCache.txt", ignored);
}

Paths list_files(const fs::path& root) {
  Paths files;
  std::size_t entries = 0;
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(root, fs::directory_options::skip_permission_denied); walk != Walk(); ++walk) {
    if (++entries > kMostEntries)
      refuse(root.string(), " has over ", kMostEntries, " files; name the operator's own folder");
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
    } else if ((is_source(path) || is_one_of(path.extension().native(), {".h", ".hpp", ".inc"})) &&
               walk->is_regular_file(ignored) && walk->file_size(ignored) <= kMostSourceBytes) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

bool is_under(const fs::path& file, const fs::path& folder) {
  return file.native().starts_with(folder.native() + "/");
}

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

template <class Items>
bool holds(const Items& items, const std::string& item) {
  return std::ranges::find(items, item) != items.end();
}

// Kernels, callers, tests and hand-written aclnn layers lie among host sources in some projects.
bool is_foreign_to_host(const fs::path& path, const std::string& text) {
  return path.filename().native().starts_with("aclnn") || has(text, "__global__") ||
         has(text, "\"opdev/") || has(text, "int main(") || has(text, "gtest/") ||
         has(text, "torch/") || has(text, "REGISTER_CUSTOM_OP");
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

ProjectFolder::ProjectFolder(const std::string& name) {
  std::error_code ignored;
  const std::size_t colon = fs::is_directory(name, ignored) ? std::string::npos : name.rfind(':');
  const std::string folder = name.substr(0, colon);
  if (!fs::is_directory(folder, ignored)) refuse(folder, " is not a folder");
  root_ = fs::canonical(folder);
  if (is_one_of(root_.filename().native(), {"op_host", "op_kernel"})) root_ = root_.parent_path();

  files_ = list_files(root_);
  bool has_host_folder = false;
  for (const fs::path& file : files_) {
    if (!is_source(file)) continue;
    has_host_folder = has_host_folder || file.parent_path().filename() == "op_host";
    Source& source = sources_.emplace_back(Source{file, read_build_file(file)});
    if (!has(source.text, "OP_ADD") && !has(source.text, "IMPL_OP")) continue;
    const Tokens tokens(source.text);
    for (Tokens::Index i = 0; i < tokens.size(); ++i) {
      if (tokens[i + 1] != "(") continue;
      const std::string op(tokens[i + 2]);
      if (tokens[i].starts_with("IMPL_OP")) source.implements.push_back(op);
      if (tokens[i] != "OP_ADD") continue;
      source.defines.push_back(op);
      if (!holds(operators_, op)) operators_.push_back(op);
    }
  }

  if (operators_.empty() && !has_host_folder)
    refuse(folder, " is not an operator project: it has no op_host sources and no OP_ADD");
  const std::string wanted = colon == std::string::npos ? "" : name.substr(colon + 1);
  if (operators_.empty()) operators_ = {wanted};
  if (wanted.empty()) return;
  const auto found = std::ranges::find_if(
      operators_, [&](const std::string& op) { return is_named_after(wanted, op); });
  if (found == operators_.end())
    refuse(folder, " has no operator ", wanted, "; it has ", listed(operators_));
  operators_ = {holds(operators_, wanted) ? wanted : *found};
}

fs::path ProjectFolder::host_folder(const std::string& op) const {
  // The shallowest definition is the project's own; deeper ones are old versions or samples.
  Paths found;
  const auto depth = [](const fs::path& path) { return std::distance(path.begin(), path.end()); };
  const bool is_defined =
      std::ranges::any_of(sources_, [&](const Source& one) { return holds(one.defines, op); });
  for (const Source& source : sources_) {
    const fs::path folder = source.path.parent_path();
    if (is_defined ? !holds(source.defines, op) : folder.filename() != "op_host") continue;
    if (!found.empty() && depth(folder) < depth(found[0])) found.clear();
    if (found.empty() || (depth(folder) == depth(found[0]) && folder != found.back()))
      found.push_back(folder);
  }
  if (found.size() > 1) {
    refuse("the operator is defined in both ", found[0].string(), " and ", found[1].string(),
           "; name the folder of one project");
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
           has(other.text, "\n#include \"" + name + "\"");
  });
}

SourceSet ProjectFolder::host_sources(const std::string& op) const {
  const fs::path folder = host_folder(op);
  const fs::path home = folder == root_ ? root_ : folder.parent_path();
  // An operator's own files come first. The others' are left out: their names often clash.
  Paths chosen;
  std::ptrdiff_t own = 0;
  for (const Source& source : sources_) {
    const bool is_own = holds(source.defines, op) || holds(source.implements, op);
    const bool is_anothers = !op.empty() && !(source.defines.empty() && source.implements.empty());
    if (is_own && is_under(source.path, source.defines.empty() ? home : folder)) {
      if (!is_included(source)) chosen.insert(chosen.begin() + own++, source.path);
    } else if (is_under(source.path, folder) && !is_anothers &&
               !is_foreign_to_host(source.path, source.text) && !is_included(source)) {
      chosen.push_back(source.path);
    }
  }
  return {chosen, {folder, home / "op_kernel", home}, files_};
}

SourceSet ProjectFolder::kernel_sources(const std::string& op, const std::string& stem) const {
  const fs::path host = host_folder(operators_[0].empty() ? "" : op);
  const fs::path home = host == root_ ? root_ : host.parent_path();
  const auto rank = [&](const Source& source) {
    const bool in_op_kernel = has(source.path.lexically_relative(home), "op_kernel/");
    if (!is_under(source.path, home) || !(in_op_kernel || has(source.text, "__global__"))) return 0;
    const Tokens tokens(source.text);
    bool names_entry = false;
    for (Tokens::Index i = 0; i < tokens.size() && !names_entry; ++i)
      names_entry = tokens[i] == "void" && is_named_after(tokens[i + 1], op);
    const bool is_named = is_named_after(source.path.stem().native(), stem.empty() ? op : stem);
    return 1 + (in_op_kernel ? 16 : 0) + (is_named ? 8 : 0) + (names_entry ? 4 : 0) +
           (has(source.text, "__global__") ? 2 : 0) +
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
  if (best.empty()) refuse(op, " has no kernel: ", home.string(), " has no op_kernel source");
  if (best.size() > 1) {
    refuse("cannot tell which file is the kernel of ", op, ": ",
           listed(best, [](const fs::path& path) { return path.string(); }),
           "; name it after the operator");
  }
  return {best, {best[0].parent_path(), home / "op_kernel", host, home}, files_};
}

}  // namespace hostcore::tools
