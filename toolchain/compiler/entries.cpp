#include "compiler/entries.h"

#include <algorithm>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

bool is_scalar_word(std::string_view word) {
  constexpr std::string_view kWords[] = {
      "bool",     "char",     "short",  "int",        "long",    "signed",  "unsigned", "float",
      "double",   "size_t",   "int8_t", "int16_t",    "int32_t", "int64_t", "uint8_t",  "uint16_t",
      "uint32_t", "uint64_t", "half",   "bfloat16_t", "const",   "std",     "::"};
  return std::ranges::count(kWords, word) != 0;
}

bool ends_declaration(std::string_view text) {
  return text.empty() || text == ";" || text == "{" || text == "}";
}

KernelParameter parse_parameter(const Tokens& tokens, Index begin, Index end) {
  KernelParameter parameter;
  for (Index i = begin; i < end; ++i) {
    if (tokens[i] == "=") end = i;
  }
  if (tokens[tokens.partner(end - 1) - 1] == "__attribute__") end = tokens.partner(end - 1) - 1;
  if (tokens[begin] == "[" && tokens.partner(begin) > begin && tokens.partner(begin) + 1 < end)
    begin = tokens.partner(begin) + 1;  // [[maybe_unused]]
  const bool is_array = tokens[end - 1] == "]" && tokens.partner(end - 1) > begin;
  if (is_array) end = tokens.partner(end - 1);
  parameter.last = end - 1;
  const bool has_type_before = end - begin > (tokens[begin] == "const" ? 2 : 1);
  if (has_type_before && tokens.is_word(end - 1) && !is_scalar_word(tokens[end - 1]) &&
      tokens[end - 2] != "::" && !tokens[end - 1].starts_with("__restrict")) {
    parameter.name = tokens[--end];
  }
  while (end > begin && (tokens[end - 1] == "&" || tokens[end - 1].starts_with("__restrict")))
    --end;
  parameter.type = tokens.spell(begin, end) + (is_array ? "*" : "");
  parameter.is_pack = tokens[end - 1] == ".";
  parameter.is_pointer = is_array;
  for (Index i = begin; i < end; ++i) {
    parameter.is_pointer |= tokens[i] == "*" || tokens[i] == "GM_ADDR";
  }
  return parameter;
}

std::vector<KernelParameter> parse_parameters(const Tokens& tokens, Index open) {
  std::vector<KernelParameter> parameters;
  const Index close = tokens.partner(open);
  if (close == open + 1 || (close == open + 2 && tokens[open + 1] == "void")) return parameters;
  Index begin = open + 1;
  int angles = 0;
  for (Index i = begin; i < close; i = std::max(i, tokens.partner(i)) + 1) {
    angles += static_cast<int>(tokens[i] == "<") - static_cast<int>(tokens[i] == ">");
    if (tokens[i] != "," || angles > 0) continue;
    parameters.push_back(parse_parameter(tokens, begin, i));
    begin = i + 1;
  }
  parameters.push_back(parse_parameter(tokens, begin, close));
  return parameters;
}

// Reads the declaration around `mark`. Returns the index of the last token it looked at.
Index parse_entry(const Tokens& tokens, Index mark, const std::string& scope,
                  std::vector<EntryDeclaration>& found) {
  Index name = mark + 1;
  const auto names_function = [&] {
    return tokens.is_word(name) && !tokens[name].starts_with("__") && tokens[name] != "alignas" &&
           (tokens[name + 1] == "(" || tokens[name + 1] == "<");
  };
  while (!ends_declaration(tokens[name]) && !names_function()) {
    name = std::max(name, tokens.partner(name)) + 1;
  }
  Index open = name;
  while (!ends_declaration(tokens[open]) && tokens[open] != "(") ++open;
  if (tokens[open] != "(" || tokens.partner(open) == Tokens::kNone) return open - 1;

  EntryDeclaration declaration{.begin = start_of_declaration(tokens, mark), .name = name};
  KernelEntry& entry = declaration.entry;
  entry = {.name = std::string(tokens[name]),
           .scope = scope,
           .parameters = parse_parameters(tokens, open),
           .file = tokens.files()[tokens.at(name).file],
           .line = tokens.at(name).line};
  for (Index i = declaration.begin; i < name; ++i) {
    entry.is_template |= tokens[i] == "template";
    entry.is_local |= tokens[i] == "static" || tokens[i] == "inline";
  }
  Index after = tokens.partner(open);
  while (!ends_declaration(tokens[after])) ++after;
  if (tokens[after] == "{") declaration.body_end = tokens.partner(after);
  found.push_back(std::move(declaration));
  return after - 1;
}

// "a::b::" for the brace of `namespace a::b {`.
std::string scope_opened_by(const Tokens& tokens, Index brace) {
  Index first = brace;
  while (tokens[first - 1] != "namespace" &&
         (tokens.is_word(first - 1) || tokens[first - 1] == "::")) {
    --first;
  }
  return tokens[first - 1] == "namespace" && first != brace ? tokens.spell(first, brace) + "::"
                                                            : "";
}

}  // namespace

std::vector<EntryDeclaration> find_entry_declarations(const Tokens& tokens) {
  std::vector<EntryDeclaration> found;
  std::string scope;
  std::vector<std::size_t> outer_lengths;
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "{") {
      outer_lengths.push_back(scope.size());
      scope += scope_opened_by(tokens, i);
    } else if (tokens[i] == "}" && !outer_lengths.empty()) {
      scope.resize(outer_lengths.back());
      outer_lengths.pop_back();
    } else if (tokens[i] == kEntryMark || tokens[i] == "__global__") {
      i = parse_entry(tokens, i, scope, found);
    }
  }
  return found;
}

bool is_plain_scalar(const KernelParameter& parameter) {
  const Tokens words(parameter.type);
  for (Index i = 0; i < words.size(); ++i) {
    if (!is_scalar_word(words[i])) return false;
  }
  return true;
}

}  // namespace hostcore::tools
