#include "project/kernel_scan.h"

#include <algorithm>
#include <cstdlib>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
using Numbers = std::map<std::string, std::uint64_t, std::less<>>;

std::optional<std::uint64_t> number_in(const Token& token) {
  if (token.kind != Token::Literal || token.text[0] < '0' || token.text[0] > '9') return {};
  std::string digits(token.text);
  std::erase(digits, '\'');
  const bool is_binary = digits.starts_with("0b");
  return std::strtoull(digits.c_str() + (is_binary ? 2 : 0), nullptr, is_binary ? 2 : 0);
}

// NAME = 7; and, in text whose # signs are blanked, define NAME 7.
void add_constants(Numbers& constants, const Tokens& tokens) {
  for (Index i = 0; i < tokens.size(); ++i) {
    if (!tokens.is_word(i)) continue;
    const bool is_macro = tokens[i - 1] == "define" && tokens.at(i + 2).line != tokens.at(i).line;
    const bool is_constant = tokens[i + 1] == "=" && tokens[i + 3].find_first_of(";,}") == 0;
    const auto number = number_in(tokens.at(i + (is_macro ? 1 : 2)));
    if (number && (is_macro || is_constant)) constants.emplace(tokens[i], *number);
  }
}

// Tokens [begin, end) are a key.
void add_key(KernelScan& scan, const Numbers& constants, const Tokens& tokens, Index begin,
             Index end) {
  for (; tokens[begin] == "(" && tokens.partner(begin) == end - 1; --end) ++begin;
  const auto named = constants.find(tokens[begin]);
  const auto key = named != constants.end() ? named->second : number_in(tokens.at(begin));
  if (key && end == begin + 1) {
    scan.keys.insert(*key);
  } else {
    scan.has_unknown_keys = true;
  }
}

// The preprocessor drops the branches of other keys, so these come from the text as written.
void add_keys_in_directives(KernelScan& scan, const SourceSet& sources) {
  std::string all;
  for (const auto& [path, source] : sources.texts()) all += source + "\n";
  std::ranges::replace(all, '#', ' ');
  const Tokens tokens(all);
  Numbers constants;
  add_constants(constants, tokens);
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "TILING_KEY_IS" && tokens[i + 1] == "(" && tokens[i + 3] == ")" &&
        (number_in(tokens.at(i + 2)) || constants.contains(tokens[i + 2]))) {
      add_key(scan, constants, tokens, i + 2, i + 3);
    } else if (tokens[i] == "TILING_KEY_VAR" && tokens[i + 1] == "=" && tokens[i + 2] == "=") {
      add_key(scan, constants, tokens, i + 3, std::max(i + 3, tokens.partner(i + 3)) + 1);
    }
  }
}

// The text between the < at `open` and the last > before `stop`.
std::string template_argument(const Tokens& tokens, Index open, std::string_view stop) {
  Index end = open;
  while (end < tokens.size() && !(tokens[end] == ">" && tokens[end + 1] == stop &&
                                  (stop != "," || tokens[end + 2].starts_with('"')))) {
    ++end;
  }
  return tokens.spell(open + 1, end);
}

void add_structs(KernelScan& scan, const Tokens& tokens, Index begin, Index end,
                 const std::string& scope) {
  for (Index i = begin; i < end; ++i) {
    if (tokens[i] == "struct" || tokens[i] == "class") {
      Index name = i + 1;
      while (tokens[name + 1] == "(" && tokens.partner(name + 1) > name)
        name = tokens.partner(name + 1) + 1;  // alignas, attributes
      if (tokens[name + 1] == "{" || tokens[name + 1] == ":")
        scan.structs.emplace(tokens[name], scope + std::string(tokens[name]));
    } else if (tokens[i] == "{") {
      if (tokens[i - 1] == "optiling" && tokens[i - 2] == "namespace")
        add_structs(scan, tokens, i + 1, tokens.partner(i), "::optiling::");
      if (tokens[i - 1] == "\"C\"") continue;
      i = std::max(i, tokens.partner(i));
      if (tokens.is_word(i + 1) && tokens[i + 2] == ";")  // typedef struct { } Name;
        scan.structs.emplace(tokens[i + 1], scope + std::string(tokens[i + 1]));
    }
  }
}

// What the macros of ascendc_api/tiling_macros.h expand to.
void add_tiling_macros(KernelScan& scan, const Tokens& tokens) {
  Numbers constants;
  add_constants(constants, tokens);
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "DefaultTiling" && tokens[i + 1] == "<") {
      scan.default_struct = template_argument(tokens, i + 1, "hostcore_default_tiling");
    } else if (tokens[i] == "kKeyedTiling") {
      std::string condition;
      Index part = i;
      while (part < tokens.size() && !tokens[part].starts_with('"')) ++part;
      for (; tokens[part].starts_with('"'); ++part)
        condition += tokens[part].substr(1, tokens[part].size() - 2);
      scan.keyed_structs.emplace_back(condition, template_argument(tokens, i + 1, ","));
    } else if (tokens[i] == "hostcore_key_branch") {
      add_key(scan, constants, tokens, i + 2, tokens.partner(i + 2) + 1);
    } else if (tokens[i] == "tiling_key_in") {
      for (Index comma = tokens.partner(i + 2) + 1; comma > i && comma < tokens.partner(i + 1);) {
        Index next = comma + 1;
        while (next < tokens.partner(i + 1) && tokens[next] != ",") ++next;
        add_key(scan, constants, tokens, comma + 1, next);
        comma = next;
      }
    }
  }
}

}  // namespace

KernelScan scan_kernel(const SourceSet& sources, const PreprocessedSource& preprocessed) {
  KernelScan scan{.entries = preprocessed.entries};
  add_keys_in_directives(scan, sources);
  for (const auto& pass : preprocessed.passes) {
    add_structs(scan, pass->tokens, 0, pass->tokens.size(), "::");
    add_tiling_macros(scan, pass->tokens);
  }
  return scan;
}

}  // namespace hostcore::tools
