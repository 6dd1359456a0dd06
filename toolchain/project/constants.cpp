#include "project/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>

#include "base/process.h"
#include "compiler/tokens.h"
#include "project/build_cache.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Index = Tokens::Index;
using Names = std::set<std::string, std::less<>>;

// Tokens [begin, end) give the name at `name` its value.
struct GivenValue {
  Index name;
  Index begin;
  Index end;
};

Index end_of_expression(const Tokens& tokens, Index at) {
  int angles = 0;  // as in std::min<uint64_t, ...>; a lone < only keeps a comma from ending it
  for (; at < tokens.size() && !tokens.is_one_of(at, {";", ")", "}"}); ++at) {
    if (tokens[at] == "," && angles <= 0) break;
    angles += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : 0;
    at = std::max(at, tokens.partner(at));
  }
  return at;
}

bool is_declared(const Tokens& tokens, Index name, std::string_view keyword) {
  for (Index at = name - 1; at >= 0 && !tokens.is_one_of(at, {";", "{", "}", "(", "="}); --at) {
    if (tokens[at] == keyword) return true;
  }
  return false;
}

bool is_setter_of(std::string_view word, const std::string& name) {
  return word == "set_" + name || (name == "blockDim" && word == "SetBlockDim");
}

std::vector<GivenValue> definitions_in(const Tokens& tokens, CodeSide side, const Names& names) {
  std::vector<GivenValue> found;
  for (Index at = 0; at < tokens.size(); ++at) {
    const bool is_setter =
        side == CodeSide::Host && tokens[at + 1] == "(" && tokens.is_one_of(at - 1, {".", ">"}) &&
        std::ranges::any_of(names,
                            [&](const auto& name) { return is_setter_of(tokens[at], name); });
    GivenValue definition{at, at + 2, tokens.partner(at + 1)};
    if (!is_setter) {
      if (!names.contains(tokens[at])) continue;
      if (tokens[at + 1] == "=" && tokens[at + 2] != "=") {
        definition.end = end_of_expression(tokens, at + 2);
      } else if (tokens[at + 1] != "{" || !is_declared(tokens, at, "constexpr")) {
        continue;
      }
      const bool is_number = definition.end == at + 3 && tokens.at(at + 2).kind == Token::Literal;
      if (side == CodeSide::Kernel && !is_declared(tokens, at, "constexpr") &&
          !(is_number && is_declared(tokens, at, "const"))) {
        continue;
      }
    }
    if (definition.end <= definition.begin) continue;
    found.push_back(definition);
    at = definition.end - 1;
  }
  return found;
}

bool stores_field(const Tokens& tokens, const GivenValue& definition) {
  return tokens.is_one_of(definition.name - 1, {".", ">"});
}

// The name, and on the host the variables that a field of that name is set from.
Names names_for(const SourceSet& sources, CodeSide side, const std::string& name) {
  Names names{name};
  if (side == CodeSide::Kernel) return names;
  for (const auto& file : sources.texts()) {
    const Tokens tokens(file.second);
    for (const GivenValue& definition : definitions_in(tokens, side, {name})) {
      const bool is_cast = tokens[definition.begin] == "static_cast" &&
                           tokens.partner(definition.end - 1) == definition.end - 3;
      const Index value = is_cast ? definition.end - 2 : definition.begin;
      if (stores_field(tokens, definition) && tokens.is_word(value) &&
          (is_cast || definition.end == value + 1)) {
        names.emplace(tokens[value]);
      }
    }
  }
  return names;
}

// The value of a one-line #define. One between #ifndef and #endif is left to -D.
std::optional<std::string_view> bare_define(std::string_view text, const std::string& name) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string_view::npos || line[start] != '#') continue;
    line.remove_prefix(start + 1);
    const Tokens words(line);
    if (words[0] != "define") {
      if (words.has_any({name})) return std::nullopt;
    } else if (words[1] == name && words.size() > 2 && !line.ends_with('\\') &&
               words[2].data() != words[1].end()) {
      return std::string_view(words[2].data(), words[words.size() - 1].end());
    }
  }
  return std::nullopt;
}

// Every line keeps its number.
std::string edited(std::string text, CodeSide side, const Names& names, const std::string& value) {
  const std::string original = text;
  const Tokens tokens(original);
  const std::vector<GivenValue> definitions = definitions_in(tokens, side, names);
  for (auto each = definitions.rbegin(); each != definitions.rend(); ++each) {
    const std::string_view last = tokens[each->end - 1];
    const std::string_view old(tokens[each->begin].data(), last.data() + last.size());
    // With `auto`, the variable must keep its type.
    const std::string fresh = is_declared(tokens, each->name, "auto")
                                  ? "decltype(+(" + std::string(old) + "))(" + value + ")"
                                  : value + std::string(std::ranges::count(old, '\n'), '\n');
    text.replace(old.data() - original.data(), old.size(), fresh);
  }
  for (const std::string& name : names) {
    if (const auto old = bare_define(text, name))
      text.replace(old->data() - text.data(), old->size(), value);
  }
  return text;
}

// Nothing else removes them.
void remove_old_copies(const fs::path& folder) {
  const auto too_old = fs::file_time_type::clock::now() - std::chrono::days(7);
  std::error_code ignored;
  for (const auto& copy : fs::directory_iterator(folder, ignored)) {
    if (copy.last_write_time(ignored) < too_old) remove_all(copy.path(), ignored);
  }
}

// Each file goes under `root` at its own whole path. The folder appears whole or not at all.
void write_copies(const fs::path& root, const std::map<fs::path, std::string>& texts) {
  std::error_code ignored;
  if (exists(root, ignored))
    return last_write_time(root, fs::file_time_type::clock::now(), ignored);
  remove_old_copies(root.parent_path());
  const fs::path partial = fmt::format("{}.{}", root.string(), thread_id());
  for (const auto& [file, text] : texts) {
    const fs::path copy = partial / file.relative_path();
    create_directories(copy.parent_path(), ignored);
    // A path prints itself in quotes. A byte order mark may stand only at the very start.
    std::ostringstream quoted;
    quoted << file;
    write_build_file(copy, fmt::format("#line 1 {}\n{}", quoted.str(),
                                       text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
  }
  rename(partial, root, ignored);
  remove_all(partial, ignored);  // another thread or process was first
}

}  // namespace

ConstantUse find_constant(const SourceSet& sources, CodeSide side, const std::string& name) {
  ConstantUse use;
  const Names names = names_for(sources, side, name);
  for (const auto& [file, text] : sources.texts()) {
    const Tokens tokens(text);
    std::vector<bool> is_own(tokens.size());
    for (const GivenValue& definition : definitions_in(tokens, side, names)) {
      use.is_defined = true;
      std::fill(is_own.begin() + definition.name, is_own.begin() + definition.end, true);
    }
    use.is_defined = use.is_defined || bare_define(text, name).has_value();
    for (Index at = 0; at < tokens.size(); ++at) {
      const bool declares = (tokens.is_word(at - 1) && tokens[at - 1] != "return") ||
                            tokens[at - 4] == "TILING_DATA_FIELD_DEF";
      use.is_read = use.is_read || tokens[at] == "get_" + name ||
                    (names.contains(tokens[at]) && !is_own[at] && !declares);
    }
  }
  return use;
}

SourceSet with_constants(const SourceSet& sources, CodeSide side, const Chip& chip,
                         const std::map<std::string, std::string>& values) {
  std::map<fs::path, std::string> texts = sources.texts();
  for (const auto& [name, value] : values) {
    const Names names = names_for(sources, side, name);
    for (auto& [file, text] : texts) text = edited(std::move(text), side, names, value);
  }
  if (texts == sources.texts()) return sources;
  Digest digest;
  for (const auto& [file, text] : texts) digest.add(file.native()).add(text);
  const fs::path root = cache_folder() / "edited" / digest.hex();
  write_copies(root, texts);
  Paths roots;
  Paths files;
  for (const fs::path& source : sources.sources())
    roots.push_back(root / canonical(source).relative_path());
  for (const auto& file : texts) files.push_back(root / file.first.relative_path());
  const fs::path folder = roots.front().parent_path();
  CmakeFlags cmake = sources.cmake();
  for (fs::path& headers : cmake.folders)
    headers = root / weakly_canonical(headers).relative_path();
  return {roots,
          {folder},
          HeaderSearch(folder.parent_path(), files, chip, side == CodeSide::Kernel),
          cmake};
}

}  // namespace hostcore::tools
