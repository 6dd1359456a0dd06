#include "compiler/outline.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

Index next(const Tokens& tokens, Index i) { return std::max(i, tokens.partner(i)) + 1; }

// Where the contents of `namespace a {` or `extern "C" {` start; for anything else, `begin`.
Index inside_scope(const Tokens& tokens, Index begin) {
  if (tokens[begin] == "extern" && tokens[begin + 2] == "{") return begin + 3;
  Index i = tokens[begin] == "inline" ? begin + 1 : begin;
  if (tokens[i] != "namespace") return begin;
  while (tokens.is_word(i) || tokens[i] == "::") ++i;
  return tokens[i] == "{" ? i + 1 : begin;
}

Index end_of_declaration(const Tokens& tokens, Index begin) {
  const bool is_type = tokens.is_one_of(begin, {"typedef", "struct", "class", "union", "enum"});
  for (Index i = begin; i < tokens.size(); i = next(tokens, i)) {
    if (tokens[i] == ";" || tokens[i] == "}") return i + 1;
    if (tokens[i] != "{" || is_type) continue;
    // Any other sign shows that the braces were an initialiser's.
    const Index after = next(tokens, i);
    if (tokens.is_word(after) || tokens.is_one_of(after, {"}", "[", "::"})) return after;
  }
  return tokens.size();
}

// The name of a function, a type or an alias. A member defined outside its class takes the class's.
std::string_view declared_name(const Tokens& tokens, Index begin, Index end,
                               const std::unordered_set<std::string_view>& classes) {
  std::string_view name;
  std::string_view owner;
  int angles = 0;
  for (Index i = begin; i < end; i = next(tokens, i)) {
    angles += static_cast<int>(tokens[i] == "<") - static_cast<int>(tokens[i] == ">");
    if (angles > 0) continue;
    const bool is_attribute = tokens.is_one_of(i - 1, {"__attribute__", "alignas", "decltype"});
    if (!is_attribute && tokens.is_one_of(i, {"(", "{", ":", "=", ";"})) break;
    if (!tokens.is_word(i) || tokens[i] == "final") continue;
    owner = tokens.is_one_of(i - 1, {"::", "~"}) ? name : "";
    name = tokens[i];
  }
  return classes.contains(owner) ? owner : name;
}

}  // namespace

std::vector<Index> declared_variables(const Tokens& tokens, Index begin) {
  std::vector<Index> names;
  bool in_initialiser = false;
  int angles = 0;
  for (Index i = begin; !tokens.is_one_of(i, {"", ";", "}"}); i = next(tokens, i)) {
    if (in_initialiser) {
      in_initialiser = tokens[i] != "," || !tokens.is_one_of(i + 2, {"=", ",", ";", "["});
      continue;
    }
    angles += static_cast<int>(tokens[i] == "<") - static_cast<int>(tokens[i] == ">");
    if (angles > 0) continue;
    if (tokens.is_one_of(i, {"struct", "class", "union", "enum", "using", "typedef", "template",
                             "operator", "namespace"}) ||
        (tokens[i] == "(" && !tokens.is_one_of(i - 1, {"__attribute__", "alignas"}))) {
      break;
    }
    if (i > begin && tokens.is_word(i) && tokens.is_one_of(i + 1, {"=", ",", ";", "[", "{"})) {
      names.push_back(i);
      in_initialiser = true;
    }
  }
  return names;
}

Outline::Outline(const Tokens& tokens) : tokens_(tokens) {
  std::unordered_set<std::string_view> classes;
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens.is_one_of(i, {"class", "struct"}) && tokens.is_word(i + 1))
      classes.insert(tokens[i + 1]);
  }
  for (Index begin = 0; begin < tokens.size();) {
    if (const Index inside = inside_scope(tokens, begin); inside != begin) {
      begin = inside;
      continue;
    }
    Declaration declaration{begin, end_of_declaration(tokens, begin), {}};
    for (const Index name : declared_variables(tokens, begin))
      declaration.names.push_back(tokens[name]);
    if (declaration.names.empty())
      declaration.names.push_back(declared_name(tokens, begin, declaration.end, classes));
    begin = declaration.end;
    declarations_.push_back(std::move(declaration));
  }
}

std::vector<bool> Outline::reached_from(const std::vector<Index>& roots) const {
  std::unordered_map<std::string_view, std::vector<std::size_t>> unreached;
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < declarations_.size(); ++i) {
    const Declaration& one = declarations_[i];
    for (const std::string_view name : one.names) unreached[name].push_back(i);
    if (std::ranges::any_of(roots, [&](Index root) { return root >= one.begin && root < one.end; }))
      pending.push_back(i);
  }
  std::vector<bool> reached(declarations_.size());
  while (!pending.empty()) {
    const std::size_t one = pending.back();
    pending.pop_back();
    if (reached[one]) continue;
    reached[one] = true;
    for (Index i = declarations_[one].begin; i < declarations_[one].end; ++i) {
      const auto named = unreached.find(tokens_[i]);
      if (named == unreached.end()) continue;
      pending.insert(pending.end(), named->second.begin(), named->second.end());
      unreached.erase(named);
    }
  }
  return reached;
}

}  // namespace hostcore::tools
