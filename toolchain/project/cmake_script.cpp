#include "project/cmake_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <span>
#include <utility>

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

struct Argument {
  std::string text;
  bool is_quoted = false;
};

struct Command {
  std::string name;
  std::vector<Argument> arguments;
  std::string place;
};
using Block = std::span<const Command>;

// Removes it from `text`. Quotes that do not start it are part of it.
Argument take_argument(std::string_view& text) {
  Argument argument{.is_quoted = text[0] == '"'};
  std::size_t i = 0;
  for (bool in_quotes = false; i < text.size(); ++i) {
    if (!in_quotes && holds(" \t\r\n#()", text.substr(i, 1))) break;
    in_quotes ^= text[i] == '"';
    if (text[i] == '\\' && i + 1 < text.size()) {
      if (text[++i] != '\n') argument.text += text[i];
    } else if (text[i] != '"' || !argument.is_quoted) {
      argument.text += text[i];
    }
  }
  if (i == 0) argument.text = text[i++];
  text.remove_prefix(i);
  return argument;
}

std::vector<Command> parse(std::string_view text, const std::string& file) {
  std::vector<Command> commands;
  std::string name;
  std::ptrdiff_t line = 1;
  const char* counted = text.data();
  for (int depth = 0; !(text = trimmed(text)).empty();) {
    if (text[0] == '#') {
      const std::size_t end = text.starts_with("#[[") ? text.find("]]") : text.find('\n');
      text.remove_prefix(std::min(end, text.size() - 1) + 1);
      continue;
    }
    const char first = text[0];
    Argument word = take_argument(text);
    if (first == '(' && depth++ == 0) {
      line += std::count(std::exchange(counted, text.data()), text.data(), '\n');
      commands.push_back({lower_case(name), {}, fmt::format("{}:{}", file, line)});
    } else if (depth == 0 || (first == ')' && --depth == 0)) {
      name = word.text;
    } else {
      commands.back().arguments.push_back(std::move(word));
    }
  }
  return commands;
}

// Up to the elseif, else or end of the block that the first command opens.
Block body_of(Block commands) {
  constexpr std::string_view kOpeners[] = {"if", "foreach", "while", "function", "macro"};
  std::size_t end = 1;
  for (int depth = 0; end < commands.size(); ++end) {
    const std::string& name = commands[end].name;
    const bool closes = name.starts_with("end") && is_among(name.substr(3), kOpeners);
    if (depth == 0 && (closes || name == "else" || name == "elseif")) break;
    depth += static_cast<int>(is_among(name, kOpeners)) - static_cast<int>(closes);
  }
  return commands.subspan(1, end - 1);
}

std::string as_list(std::span<const std::string> items) {
  return fmt::format("{}", fmt::join(items, ";"));
}

// The arguments of an if().
class Condition {
 public:
  Condition(std::vector<Argument> words, const Variables& variables)
      : words_(std::move(words)), variables_(variables) {
    for (Argument& word : words_) is_doubtful |= std::erase(word.text, kUnsetVariable) != 0;
  }

  bool is_met() {
    bool result = term();
    while (takes("AND") || takes("OR")) {
      const bool needs_both = words_[next_ - 1].text == "AND";
      const bool other = term();
      result = needs_both ? result && other : result || other;
    }
    return result;
  }

  bool is_doubtful = false;

 private:
  bool takes(std::string_view word) {
    if (next_ == words_.size() || words_[next_].text != word) return false;
    ++next_;
    return true;
  }

  Argument take() { return next_ < words_.size() ? words_[next_++] : Argument(); }

  std::string value_of(const Argument& word) const {
    const auto found = variables_.find(word.text);
    return word.is_quoted || found == variables_.end() ? word.text : found->second;
  }

  bool term() {
    if (takes("NOT")) return !term();
    if (takes("(")) {
      const bool result = is_met();
      takes(")");
      return result;
    }
    if (std::error_code ignored; takes("EXISTS") || takes("IS_DIRECTORY"))
      return fs::exists(take().text, ignored);
    const bool asks_if_set = takes("DEFINED");
    const Argument left = take();
    const std::string value = value_of(left);
    if (takes("STREQUAL") || takes("EQUAL")) return value == value_of(take());
    if (takes("IN_LIST")) {
      const std::string list = value_of(take());
      return is_among(value, split(list, ';'));
    }
    // Patterns in such files are names, or choices among names.
    if (takes("MATCHES")) {
      std::string pattern = take().text;
      std::erase_if(pattern, [](char letter) { return holds("().*", {&letter, 1}); });
      return std::ranges::any_of(split(pattern, '|'),
                                 [&](auto one) { return holds("^" + value + "$", one); });
    }
    const std::string plain = lower_case(value);
    if (asks_if_set && variables_.contains(left.text)) return true;
    if (is_among(plain, {"", "0", "off", "no", "false", "n", "ignore"})) return false;
    if (is_among(plain, {"1", "on", "yes", "true", "y"})) return true;
    // Any other test, such as of versions, is left undecided.
    const std::size_t start = next_;
    while (next_ < words_.size() && !is_among(words_[next_].text, {"AND", "OR", ")"})) ++next_;
    const bool is_known = next_ == start && variables_.contains(left.text);
    is_doubtful |= !is_known;
    return is_known && !plain.ends_with("notfound") && value != std::string{kUnsetVariable};
  }

  std::vector<Argument> words_;
  std::size_t next_ = 0;
  const Variables& variables_;
};

class Interpreter {
 public:
  Interpreter(Variables variables, Choices wanted)
      : variables_(std::move(variables)), wanted_(wanted) {}

  void enter_folder(const fs::path& file) {
    variables_.try_emplace("CMAKE_SOURCE_DIR", file.parent_path());
    variables_["CMAKE_CURRENT_SOURCE_DIR"] = file.parent_path();
    include(file);
  }

  std::vector<CmakeCall> calls;

 private:
  // Bounds for a script that never ends here, since the command that would stop it is not run.
  static constexpr int kMostDepth = 64;
  static constexpr int kMostSteps = 100'000;
  static constexpr std::size_t kMostBytes = 1 << 16;

  void include(const fs::path& file) {
    if (std::error_code ignored; !is_regular_file(file, ignored)) return;
    const std::string outer =
        std::exchange(variables_["CMAKE_CURRENT_LIST_DIR"], file.parent_path());
    run(files_.emplace_back(parse(read_build_file(file), file)));
    variables_["CMAKE_CURRENT_LIST_DIR"] = outer;
  }

  std::string expand(std::string text) const {
    for (std::size_t open = text.size(); open != 0 && text.size() < kMostBytes;) {
      open = text.rfind('$', open - 1);
      if (open == std::string::npos) break;
      const bool is_environment = text.compare(open, 5, "$ENV{") == 0;
      const std::size_t start = open + (is_environment ? 5 : 2);
      const std::size_t close = text.find('}', open);
      if (close == std::string::npos || close < start || text[start - 1] != '{') continue;
      // The environment of the project's own build is not this one.
      const auto found = variables_.find(text.substr(start, close - start));
      const bool is_set = !is_environment && found != variables_.end();
      text.replace(open, close + 1 - open, is_set ? found->second : std::string{kUnsetVariable});
    }
    return text;
  }

  std::vector<Argument> arguments_of(const Command& command) const {
    std::vector<Argument> all;
    for (const Argument& written : command.arguments) {
      const std::string text = expand(written.text);
      if (written.is_quoted) all.push_back({text, true});
      for (const std::string_view item :
           split(written.is_quoted ? "" : std::string_view(text), ';'))
        all.push_back({std::string(item)});
    }
    return all;
  }

  // Returns false at a return().
  bool run(Block commands) {
    bool goes_on = true;
    for (++depth_; goes_on && !commands.empty() && depth_ < kMostDepth && ++steps_ < kMostSteps;)
      goes_on = commands[0].name == "if" ? run_if(commands) : run_first(commands);
    --depth_;
    return goes_on;
  }

  // These two remove what they run from `commands`.
  bool run_if(Block& commands) {
    bool has_chosen = false;
    bool is_doubtful = false;
    bool goes_on = true;
    do {
      const Block body = body_of(commands);
      Condition condition(arguments_of(commands[0]), variables_);
      const bool is_chosen = !has_chosen && (commands[0].name == "else" || condition.is_met());
      is_doubtful |= !has_chosen && condition.is_doubtful;
      if (is_chosen) {
        has_chosen = true;
        goes_on = run(body);
      } else if (is_doubtful) {
        const auto before = std::tuple(variables_, functions_, is_in_doubt_);
        is_in_doubt_ = true;
        run(body);
        std::tie(variables_, functions_, is_in_doubt_) = before;
      }
      commands = commands.subspan(body.size() + 1);
    } while (!commands.empty() && commands[0].name.starts_with("else"));
    return goes_on;
  }

  bool run_first(Block& commands) {
    const Command& command = commands[0];
    const std::string& name = command.name;
    const bool has_body = is_among(name, {"foreach", "while", "function", "macro"});
    const Block whole = commands.first(1 + (has_body ? body_of(commands).size() : 0));
    commands = commands.subspan(whole.size());
    Words words;
    for (Argument& argument : arguments_of(command)) words.push_back(std::move(argument.text));
    const fs::path folder = variables_["CMAKE_CURRENT_SOURCE_DIR"];
    if (is_among(name, wanted_)) {
      calls.push_back({name, words, folder, command.place, is_in_doubt_});
    } else if (const auto found = functions_.find(name); found != functions_.end()) {
      call(found->second, words);
    } else if (words.empty()) {
      return name != "return";
    } else if (name == "function" || name == "macro") {
      functions_[lower_case(words[0])] = whole;
    } else if (name == "foreach") {
      return loop(words, whole.subspan(1));
    } else if (name == "include") {
      include(folder / words[0]);
    } else {
      assign(name, words, folder);
    }
    return true;
  }

  bool loop(const Words& words, Block body) {
    std::string items;
    bool names_lists = false;
    for (const std::string& word : std::span(words).subspan(1)) {
      if (is_among(word, {"IN", "LISTS", "ITEMS"})) {
        names_lists = word == "LISTS";
      } else {
        items += (names_lists ? expand("${" + word + "}") : word) + ";";
      }
    }
    return std::ranges::all_of(split(items, ';'), [&](std::string_view item) {
      variables_[words[0]] = item;
      return item == std::string{kUnsetVariable} || run(body);
    });
  }

  void call(Block function, const Words& words) {
    const Variables outer = variables_;
    Words outer_kept = std::exchange(kept_, {});
    const auto& parameters = function[0].arguments;
    const std::size_t named = std::min(words.size(), parameters.size() - 1);
    for (std::size_t i = 0; i < words.size(); ++i) {
      variables_[fmt::format("ARGV{}", i)] = words[i];
      if (i < named) variables_[parameters[i + 1].text] = words[i];
    }
    variables_["ARGV"] = as_list(words);
    variables_["ARGN"] = as_list(std::span(words).subspan(named));
    run(function.subspan(1));
    const Words kept = std::exchange(kept_, std::move(outer_kept));
    if (function[0].name == "macro") return;
    Variables inner = std::exchange(variables_, outer);
    for (const std::string& name : kept) variables_[name] = inner[name];
  }

  void assign(const std::string& name, const Words& words, const fs::path& folder) {
    const std::span rest = std::span(words).subspan(1);
    if (name == "set") {
      const auto end = std::ranges::find_first_of(rest, Choices{"CACHE", "PARENT_SCOPE"});
      if (end != rest.end()) kept_.push_back(words[0]);
      if (end == rest.end() || *end != "CACHE" || words.back() == "FORCE" ||
          !variables_.contains(words[0])) {
        variables_[words[0]] = as_list({rest.begin(), end});
      }
    } else if (name == "unset") {
      variables_.erase(words[0]);
    } else if (name == "option") {
      variables_.try_emplace(words[0], words.size() > 2 ? words[2] : "OFF");
    } else if (name == "project") {
      variables_["PROJECT_SOURCE_DIR"] = folder;
    } else if (words.size() < 3) {
      return;
    } else if (name == "list" && words[0] == "APPEND") {
      std::string& list = variables_[words[1]];
      list += (list.empty() ? "" : ";") + as_list(rest.subspan(1));
    } else if (name == "list" && words[0] == "REMOVE_ITEM") {
      std::vector<std::string_view> items = split(variables_[words[1]], ';');
      std::erase_if(items, [&](std::string_view item) { return is_among(item, rest.subspan(1)); });
      variables_[words[1]] = fmt::format("{}", fmt::join(items, ";"));
    } else if (name == "string" && words[0] == "APPEND") {
      variables_[words[1]] += fmt::format("{}", fmt::join(rest.subspan(1), ""));
    } else if (name == "get_filename_component") {
      const fs::path path = words[1];
      variables_[words[0]] = is_among(words[2], {"DIRECTORY", "PATH"}) ? path.parent_path()
                             : words[2] == "NAME"                      ? path.filename()
                             : words[2] == "NAME_WE"                   ? path.stem()
                                                                       : folder / path;
    }
  }

  Variables variables_;
  const Choices wanted_;
  std::list<std::vector<Command>> files_;
  std::map<std::string, Block> functions_;  // each from its first line
  Words kept_;                              // the variables that the running function passes up
  bool is_in_doubt_ = false;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace

std::vector<CmakeCall> follow_cmake(const Paths& files, Variables variables, Choices wanted) {
  Interpreter interpreter(std::move(variables), wanted);
  for (const fs::path& file : files) interpreter.enter_folder(file);
  return std::move(interpreter.calls);
}

Words cmake_arguments(std::string_view text) {
  Words words;
  for (const Command& command : parse(text, "")) {
    for (const Argument& argument : command.arguments) {
      for (const std::string_view item : split(argument.text, ';')) words.emplace_back(item);
    }
  }
  return words;
}

}  // namespace hostcore::tools
