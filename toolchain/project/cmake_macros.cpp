#include "project/cmake_macros.h"

#include <algorithm>
#include <set>

#include "compiler/tokens.h"

namespace hostcore::tools {
namespace {

// Commands, arguments and parentheses, without comments or the quotes around an argument.
Words words_of(std::string_view cmake) {
  Words words(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < cmake.size(); ++i) {
    const char letter = cmake[i];
    if (letter == '\\' && i + 1 < cmake.size()) {
      words.back() += cmake[++i];
    } else if (letter == '"') {
      // Quotes inside an argument are part of it.
      if (is_quoted ? holds(words.back(), "=\"") && !words.back().ends_with('"')
                    : !words.back().empty()) {
        words.back() += letter;
      }
      is_quoted = !is_quoted;
    } else if (is_quoted || !holds(" \t\r\n;#()", {&letter, 1})) {
      words.back() += letter;
    } else {
      if (letter == '#') i = std::min(cmake.find('\n', i), cmake.size());
      if (letter == '(' || letter == ')') words.emplace_back(1, letter);
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

std::set<std::string> values_of(const Words& words, const std::string& macro) {
  std::set<std::string> values;
  for (std::string_view word : words) {
    if (word.starts_with("-D")) word.remove_prefix(2);
    if (!word.starts_with(macro + "=")) continue;
    word.remove_prefix(macro.size() + 1);
    // A generator expression may choose among strings.
    const std::size_t open = word.find('"');
    if (const std::size_t close = word.find('"', open + 1); close != std::string_view::npos)
      return {std::string(word.substr(open, close + 1 - open))};
    values.emplace(word);
  }
  return values;
}

}  // namespace

Words kernel_macros_in(std::string_view cmake, const std::string& op) {
  const Words words = words_of(cmake);
  Words flags;
  int depth = 0;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word + 1 == words.end() || word[1] != "(") continue;
    for (const std::string block : {"if", "foreach", "function", "macro"})
      depth += static_cast<int>(*word == block) - static_cast<int>(*word == "end" + block);
    if (*word != "add_ops_compile_options" || depth != 0) continue;
    const Words arguments(word + 2, std::find(word, words.end(), ")"));
    const auto has = [&](const std::string& one) {
      return std::ranges::count(arguments, one) != 0;
    };
    if (!(has(op) || has("ALL")) || has("COMPUTE_UNIT")) continue;
    for (const std::string& argument : arguments) {
      for (const std::string_view flag : split(argument, ' ')) {
        if (flag.starts_with("-D") && !holds(flag, "$")) flags.emplace_back(flag);
      }
    }
  }
  return flags;
}

Words macros_for_errors(std::string_view cmake, std::string_view output) {
  const Words words = words_of(cmake);
  Words flags;
  for (const std::string_view line : split(output, '\n')) {
    if (!holds(line, "error: ")) continue;
    constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    for (auto at = line.find("error: "); (at = line.find_first_of(kLetters, at)) < line.size();) {
      const std::string macro(line.substr(at, line.find_first_not_of(kLetters, at) - at));
      at += macro.size();
      const std::set<std::string> values = values_of(words, macro);
      if (macro.size() > 2 && values.size() == 1 && !holds(*values.begin(), "$"))
        flags.push_back("-D" + macro + "=" + *values.begin());
    }
  }
  return flags;
}

Words macro_of_newest_toolkit(std::string_view source) {
  std::string text(source);
  std::ranges::replace(text, '#', ' ');
  const Tokens tokens(text);
  std::string_view newest;
  for (Tokens::Index i = 0; i < tokens.size(); ++i) {
    const bool is_tested = tokens.is_one_of(i - 1, {"ifdef", "defined"}) ||
                           (tokens[i - 1] == "(" && tokens[i - 2] == "defined");
    if (is_tested && holds(tokens[i], "CANN")) newest = std::max(newest, tokens[i]);
  }
  return newest.empty() ? Words{} : Words{"-D" + std::string(newest)};
}

}  // namespace hostcore::tools
