#include "compiler/kernel_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

// Whether the tokens before a variable's name let it change, and do not ask for it to be shared.
bool is_private_state(const Tokens& tokens, Index begin, Index name) {
  bool is_constant = false;
  for (Index i = begin; i < name; ++i) {
    if (tokens.is_one_of(i, {"constexpr", "extern", "atomic", "mutex"})) return false;
    if (tokens.is_one_of(i, {"const", "*"})) is_constant = tokens[i] == "const";
  }
  return !is_constant;
}

bool is_assigned(const Tokens& tokens, Index name) {
  if (tokens.is_one_of(name - 1, {"+", "-"}) && tokens[name - 2] == tokens[name - 1]) return true;
  if (!tokens.is_one_of(name - 1, {";", "{", "}", ")", "else"})) return false;
  Index i = name + 1;
  while (tokens[i] == "[" || tokens[i] == ".")
    i = tokens[i] == "." ? i + 2 : std::max(i, tokens.partner(i)) + 1;
  if (tokens.is_one_of(i, {"+", "-"}) && tokens[i + 1] == tokens[i]) return true;
  if (tokens.is_one_of(i, {"+", "-", "*", "/", "|", "&", "^"})) ++i;
  return tokens[i] == "=" && tokens[i + 1] != "=";
}

}  // namespace

KernelVariables find_kernel_variables(const Tokens& tokens, const Outline& outline,
                                      const std::vector<Index>& entries) {
  const std::vector<bool> reached = outline.reached_from(entries);
  std::unordered_set<std::string_view> used_elsewhere;
  std::unordered_set<std::string_view> assigned;
  std::unordered_set<std::string_view> template_members;  // that may be defined outside their class
  std::vector<std::pair<Index, bool>> candidates;         // and whether it is at namespace scope
  for (std::size_t d = 0; d < reached.size(); ++d) {
    const Outline::Declaration& declaration = outline.declarations()[d];
    const bool is_foreign = !reached[d] || (tokens[declaration.begin] == "extern" &&
                                            tokens.is_word(declaration.begin + 1));
    if (!is_foreign) candidates.emplace_back(declaration.begin, true);
    for (Index i = declaration.begin + 1; i < declaration.end; ++i) {
      if (!tokens.is_word(i)) continue;
      if (tokens[declaration.begin] == "template" && tokens[i - 2] == ">" &&
          tokens[i - 1] == "::" && tokens[declaration.end - 1] == ";") {
        template_members.insert(tokens[i]);
      }
      if (is_foreign) {
        used_elsewhere.insert(tokens[i]);
      } else if (tokens.is_one_of(i - 1, {";", "{", "}", ":"}) &&
                 tokens.is_one_of(i, {"static", "thread_local", "inline"})) {
        candidates.emplace_back(i, false);
      } else if (is_assigned(tokens, i)) {
        assigned.insert(tokens[i]);
      }
    }
  }

  KernelVariables found;
  for (const auto& [begin, is_global] : candidates) {
    const std::vector<Index> names = declared_variables(tokens, begin);
    if (names.empty() || !is_private_state(tokens, begin, names[0])) continue;
    if (!is_global && tokens[names[0] + 1] != "=" && template_members.contains(tokens[names[0]]))
      continue;
    bool is_thread_local = false;
    for (Index i = begin; i < names[0]; ++i) is_thread_local |= tokens[i] == "thread_local";
    // A static member's definition has to agree with the declaration in its class.
    const bool is_shared = !is_thread_local && is_global && tokens[names[0] - 1] != "::" &&
                           std::ranges::any_of(names, [&](Index name) {
                             return used_elsewhere.contains(tokens[name]);
                           });
    found.any_per_core |= !is_shared;
    if (!is_shared && !is_thread_local) found.declarations.push_back(begin);
    for (const Index name : names) {
      if (!is_shared || !assigned.contains(tokens[name])) continue;
      found.warnings += fmt::format(
          "{}:{}: warning: all cores share `{}`, because code outside the kernel names it too; "
          "declare it __BLOCK_LOCAL__ to give each core its own\n",
          tokens.files()[tokens.at(name).file], tokens.at(name).line, tokens[name]);
    }
  }
  return found;
}

}  // namespace hostcore::tools
