#include "project/shared_code.h"

#include "compiler/device_code.h"
#include "compiler/object_file.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

// "ns::Class::Call" and "kTable", without a return type, template arguments, tags or parameters.
std::string plain_name(const std::string& symbol) {
  std::string name;
  int depth = 0;
  for (const char letter : demangle(symbol)) {
    if (letter == '(' && depth == 0) break;
    depth += static_cast<int>(letter == '<' || letter == '[');
    if (depth == 0) name += letter;
    depth -= static_cast<int>(letter == '>' || letter == ']');
  }
  return name.substr(name.rfind(' ') + 1);
}

// A class's virtual table lies with its members.
bool defines(const Tokens& tokens, std::string_view name, bool is_class) {
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != name) continue;
    const Index last = is_class && tokens[i + 1] == "::" ? i + (tokens[i + 2] == "~" ? 3 : 2) : i;
    const bool has_body =
        tokens[last + 1] == "(" &&
        tokens.is_one_of(tokens.partner(last + 1) + 1, {"{", ":", "const", "noexcept", "=", "-"});
    const bool is_variable = tokens.is_one_of(i + 1, {"=", "[", "{", ";"}) &&
                             (tokens.is_word(i - 1) || tokens.is_one_of(i - 1, {"::", ">", "*"})) &&
                             tokens[i - 1] != "return";
    if ((has_body || is_variable) && tokens[start_of_declaration(tokens, i)] != "static")
      return true;
  }
  return false;
}

}  // namespace

SharedCode::SharedCode(const Paths& sources) {
  for (const auto& source : sources) texts_.emplace_back(source, read_build_file(source));
}

Paths SharedCode::sources_of(const std::string& symbol) const {
  constexpr std::size_t kMostProposals = 3;
  const std::string name = plain_name(symbol);
  const std::vector<std::string_view> parts = split(name, ':');
  Paths found;
  if (parts.empty()) return found;
  // The name of a member is in many files, and that of its class or namespace in few.
  const std::string_view scope = parts[parts.size() > 1 ? parts.size() - 2 : 0];
  for (const bool needs_scope : {true, false}) {
    for (const auto& [path, text] : texts_) {
      if (found.size() < kMostProposals && holds(text, parts.back()) &&
          (!needs_scope || holds(text, scope)) &&
          defines(Tokens(text), parts.back().substr(parts.back().starts_with('~') ? 1 : 0),
                  symbol.starts_with("_ZT"))) {
        found.push_back(path);
      }
    }
    if (!found.empty()) break;
  }
  return found;
}

// GNU ld and gold say "undefined reference to `name'", and lld "undefined symbol: name".
std::set<std::string> undefined_symbols(const Words& link_command) {
  const std::string output =
      run_process(Words{"env", "LC_ALL=C"} + link_command + Words{"-Wl,--no-demangle"}).output;
  std::set<std::string> symbols;
  for (std::string_view line : split(output, '\n')) {
    if (!holds(line, "undefined ") || line.ends_with(" follow")) continue;
    if (line.ends_with('\'')) line.remove_suffix(1);
    symbols.emplace(line.substr(line.find_last_of(" `'") + 1));
  }
  return symbols;
}

}  // namespace hostcore::tools
