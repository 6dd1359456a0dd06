#include "compiler/repairs.h"

#include <fmt/core.h>

#include <cctype>
#include <map>

#include "base/text.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
// What to insert, by its place in the text, from the last to the first.
using Insertions = std::map<std::size_t, std::string_view, std::greater<>>;

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

void hide_undocumented_names(std::string_view text, std::string_view errors, Insertions& found) {
  constexpr std::string_view kStart = "namespace ascendc_undocumented {";
  if (!holds(errors, "is ambiguous")) return;
  // g++ has the locale's quotes, and names a function only among the candidates.
  const auto is_ambiguous = [&](std::string_view name) {
    return holds_any(
        errors, {fmt::format("'{}' is ambiguous", name), fmt::format("‘{}’ is ambiguous", name),
                 fmt::format("ascendc_undocumented::{}(", name)});
  };
  for (std::size_t at = text.find(kStart); at != text.npos; at = text.find(kStart, at)) {
    at += kStart.size();
    for (int depth = 1; depth > 0 && at < text.size(); ++at) {
      depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
      if (text[at] < 'A' || text[at] > 'Z' || is_in_word(text[at - 1])) continue;
      const auto* end = std::find_if_not(text.begin() + at, text.end(), is_in_word);
      if (is_ambiguous({text.begin() + at, end})) found[at] = "hostcore_";
    }
  }
}

Index colon_of(const Tokens& tokens, Index question) {
  int open = 0;
  for (Index i = question; i < tokens.size(); i = std::max(i, tokens.partner(i)) + 1) {
    open += static_cast<int>(tokens[i] == "?") - static_cast<int>(tokens[i] == ":");
    if (open == 0) return i;
  }
  return question;
}

void promote_choices(std::string_view text, std::string_view errors, Insertions& found) {
  constexpr std::string_view kError = ": error: conditional expression is ambiguous";
  for (const std::string_view line : split(errors, '\n')) {
    if (!holds(line, kError) || !holds(line, "Float16Format")) continue;
    const Tokens tokens(text);
    for (Index i = 0; i < tokens.size(); ++i) {
      if (tokens[i] != "?" ||
          !line.starts_with(fmt::format("{}:{}:{}{}", tokens.files()[tokens.at(i).file],
                                        tokens.at(i).line, tokens.column(i), kError))) {
        continue;
      }
      for (const Index sign : {i, colon_of(tokens, i)}) {
        if (tokens[sign + 1] != "+") found[tokens[sign + 1].data() - text.data()] = "+";
      }
    }
  }
}

}  // namespace

bool repair_source(RewrittenSource& source, std::string_view errors) {
  Insertions found;
  hide_undocumented_names(source.text, errors, found);
  promote_choices(source.text, errors, found);
  for (const auto& [at, added] : found) {
    source.text.insert(at, added);
    source.marked.insert(at, added);
  }
  return !found.empty();
}

}  // namespace hostcore::tools
