#include "compiler/api_list.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/tokens.h"
#include "compiler/toolchain.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Index = Tokens::Index;
using NamesByHeader = std::map<std::string, std::set<std::string>>;

// What kernels, their test programs and ACL programs include.
constexpr const char* kEntryHeaders[] = {"kernel_operator.h", "kernel_operator_list_tensor_intf.h",
                                         "lib/matmul_intf.h", "tikicpulib.h", "acl/acl.h"};

bool is_ours(std::string_view name) {
  return name.starts_with("hostcore") || name.starts_with("HOSTCORE") ||
         name.starts_with("Hostcore");
}

// Collects the functions, types and constants of namespaces, and the methods of their classes.
class DeclarationReader {
 public:
  DeclarationReader(const Tokens& tokens, std::string root, NamesByHeader& names)
      : tokens_(tokens), root_(std::move(root)), names_(names) {}

  void read_scope(Index begin, Index end, const std::string& owner) {
    for (Index i = begin; i < end;) i = read_declaration(i, end, owner);
  }

 private:
  Index after(Index i) const { return std::max(i, tokens_.partner(i)) + 1; }

  Index after_template_header(Index i, Index end) const {
    while (tokens_[i] == "template") {
      int depth = 0;
      do {
        i = after(i);
        depth += static_cast<int>(tokens_[i] == "<") - static_cast<int>(tokens_[i] == ">");
      } while (depth > 0 && i < end);
      ++i;
    }
    return i;
  }

  void add(Index name, const std::string& owner) {
    const std::string& file = tokens_.files()[tokens_.at(name).file];
    const std::string_view text = tokens_[name];
    // Ascend C's methods are CamelCase, so the others are ours.
    const bool is_method =
        text[0] >= 'A' && text[0] <= 'Z' && text != owner && !hidden_bodies_.contains(text);
    if (!file.starts_with(root_) || is_ours(text) || is_ours(owner) ||
        (!owner.empty() && !is_method)) {
      return;
    }
    names_[file.substr(root_.size())].insert((owner.empty() ? "" : owner + "::") +
                                             std::string(text));
  }

  // `min` in `auto(min)(A a, B b)` too.
  bool names_function(Index i) const {
    static const std::set<std::string_view> kKeywords{
        "requires", "decltype", "static_assert", "sizeof", "explicit",     "operator",
        "auto",     "void",     "noexcept",      "T",      "__attribute__"};
    if (!tokens_.is_word(i) || kKeywords.contains(tokens_[i]) || tokens_[i - 1] == "operator") {
      return false;
    }
    return tokens_[i + 1] == "(";
  }

  void note_hidden_classes(Index begin, Index end) {
    for (Index i = begin; i < end; i = after(i)) {
      if (tokens_[i] == "{" && tokens_[i - 2] == "class") hidden_bodies_[tokens_[i - 1]] = i;
    }
  }

  // For `using Matmul = hc::MatmulObject<...>`.
  void add_methods_of(Index hidden_class, Index alias) {
    const auto body = hidden_bodies_.find(tokens_[hidden_class]);
    if (body == hidden_bodies_.end()) return;
    read_scope(body->second + 1, tokens_.partner(body->second), std::string(tokens_[alias]));
  }

  // Returns the index after the declaration.
  Index read_declaration(Index begin, Index end, const std::string& owner) {
    if (tokens_[begin + 1] == ":") return begin + 2;  // public:
    const Index first = after_template_header(begin, end);
    Index stop = first;
    Index name = Tokens::kNone;
    for (; stop < end && tokens_[stop] != ";" && tokens_[stop] != "{"; stop = after(stop)) {
      if (name != Tokens::kNone) continue;
      const bool is_constant =
          owner.empty() && tokens_.is_word(stop) && tokens_[stop] != "operator" &&
          (tokens_[stop + 1] == "=" || (tokens_[stop + 1] == ";" && tokens_[first] == "inline"));
      if (names_function(stop) || is_constant) name = stop;
      if (tokens_[stop] == "(" && tokens_[stop + 2] == ")" && tokens_[stop + 3] == "(")
        name = stop + 1;
    }
    const Index close = tokens_[stop] == "{" ? tokens_.partner(stop) : stop;
    const std::string_view keyword = tokens_[first];
    if (keyword == "namespace" || (keyword == "extern" && stop == first + 2)) {
      const bool is_hidden = is_ours(tokens_[first + 1]) || tokens_[first + 1] == "Std";
      if (is_hidden) {
        note_hidden_classes(stop + 1, close);
      } else {
        read_scope(stop + 1, close, owner);
      }
    } else if (keyword == "class" || keyword == "struct" || keyword == "enum") {
      const Index type = first + (tokens_[first + 1] == "class" ? 2 : 1);
      if (close != stop && tokens_.is_word(type)) add(type, owner);
      if (keyword != "enum") read_scope(stop + 1, close, std::string(tokens_[type]));
    } else if (name != Tokens::kNone && tokens_.is_word(name) && keyword != "friend") {
      add(name, owner);
      if (keyword == "using" && tokens_[name + 2] == "hc") add_methods_of(name + 4, name);
    }
    return std::max(stop, close) + 1;
  }

  const Tokens& tokens_;
  std::string root_;
  NamesByHeader& names_;
  std::map<std::string_view, Index> hidden_bodies_;
};

void read_macros(const std::string& text, std::set<std::string>& names) {
  constexpr std::string_view kDefine = "\n#define ";
  for (std::size_t at = text.find(kDefine); at != std::string::npos; at = text.find(kDefine, at)) {
    at += kDefine.size();
    const std::string name = text.substr(at, text.find_first_of(" (\n", at) - at);
    if (!is_ours(name)) names.insert(name);
  }
}

}  // namespace

std::vector<ApiHeader> list_api() {
  const std::vector<fs::path>& folders = find_installation().include_folders;
  const fs::path root = *std::ranges::find(folders, "ascendc", &fs::path::filename) / "";
  std::string includes;
  for (const char* header : kEntryHeaders) {
    if (exists(root / header)) includes.append("#include \"").append(header).append("\"\n");
  }
  const ScratchFolder scratch;
  write_build_file(scratch / "api.cpp", includes);
  // With -I, not -isystem, since Tokens leaves system headers out.
  Words command = default_compiler() +
                  Words{"-std=gnu++20", "-E", scratch / "api.cpp", "-o", scratch / "api.ii"};
  for (const fs::path& folder : folders) command.push_back("-I" + folder.string());
  run_build_step("reading hostcore's headers", command);

  const std::string text = read_build_file(scratch / "api.ii");
  const Tokens tokens(text);
  NamesByHeader names;
  DeclarationReader(tokens, root, names).read_scope(0, tokens.size(), "");
  for (const std::string& file : tokens.files()) {
    if (!file.starts_with(root.string()) || file.ends_with("/refused.h")) continue;
    read_macros(read_build_file(file), names[file.substr(root.string().size())]);
  }
  std::vector<ApiHeader> list;
  for (const auto& [header, found] : names) {
    if (!found.empty()) list.push_back({header, {found.begin(), found.end()}});
  }
  return list;
}

}  // namespace hostcore::tools
