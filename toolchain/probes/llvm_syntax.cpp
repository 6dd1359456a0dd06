#include "probes/llvm_syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"

namespace hostcore::tools::llvm {
namespace {

bool is_flag(Text word) {
  constexpr Text kFlags[] = {
      "nsw",  "nuw",      "nusw", "exact", "volatile", "atomic", "inbounds", "disjoint",
      "nneg", "fast",     "nnan", "ninf",  "nsz",      "arcp",   "contract", "reassoc",
      "afn",  "samesign", "eq",   "ne",    "ugt",      "uge",    "ult",      "ule",
      "sgt",  "sge",      "slt",  "sle",   "oeq",      "ogt",    "oge",      "olt",
      "ole",  "one",      "ord",  "ueq",   "une",      "uno"};
  return is_among(word, kFlags);
}

bool is_linkage(Text word) {
  constexpr Text kWords[] = {"define", "dso_local", "internal", "private",   "linkonce_odr",
                             "weak",   "weak_odr",  "hidden",   "protected", "linkonce"};
  return is_among(word, kWords);
}

bool starts_type(Text word) {
  constexpr Text kNamed[] = {"void",   "float", "double",   "half",
                             "bfloat", "ptr",   "x86_fp80", "fp128"};
  return word.find_first_of("%{[<") == 0 || is_among(word.substr(0, word.find('*')), kNamed) ||
         (word.size() > 1 && word[0] == 'i' && std::isdigit(word[1]) != 0);
}

// Just past the name whose sigil is at `at`.
std::size_t end_of_name(Text text, std::size_t at) {
  if (text.substr(at + 1, 1) == "\"") return std::min(text.find('"', at + 2), text.size() - 1) + 1;
  return std::min(text.find_first_of(" ,()[]{}<>*\n", at), text.size());
}

}  // namespace

std::vector<Text> split_outside(Text text, char separator) {
  std::vector<Text> parts;
  const auto add = [&](Text part) {
    if (!trimmed(part).empty()) parts.push_back(trimmed(part));
  };
  std::size_t start = 0;
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (c == '(' || c == '[' || c == '{' || c == '<') ++depth;
    if (c == ')' || c == ']' || c == '}' || c == '>') --depth;
    if (c != separator || depth != 0) continue;
    add(text.substr(start, i - start));
    start = i + 1;
  }
  add(text.substr(start));
  return parts;
}

Operand::Operand(Text given) : text(given) {
  const std::vector<Text> words = split_outside(given, ' ');
  if (words.empty()) return;
  // A function's type goes on with its parameters.
  std::size_t last = 0;
  while (last + 1 < words.size() && words[last + 1].starts_with('(')) ++last;
  type = spanning(words[0], words[last]);
  if (last + 1 < words.size()) value = words.back();
}

int Operand::integer_bits() const {
  const std::uint32_t bits =
      type.starts_with('i') && std::isdigit(type.back()) != 0 ? number_after(type, "i") : 0;
  return bits <= 64 ? static_cast<int>(bits) : 0;
}

int Operand::scalar_bytes() const {
  if (is_pointer() || type == "double") return 8;
  if (type == "half" || type == "bfloat") return 2;
  return type == "float" ? 4 : (integer_bits() + 7) / 8;
}

std::optional<Signature> Signature::parse(Text text) {
  const std::vector<Text> words = split_outside(text, ' ');
  const auto call = std::ranges::find_if(words, [](Text word) {
    return word.find_first_of("@%") == 0 && word.substr(end_of_name(word, 0), 1) == "(";
  });
  const auto first = std::find_if_not(words.begin(), call, is_linkage);
  const auto type = std::find_if(first, call, starts_type);
  if (call == words.end() || type == call) return std::nullopt;

  Signature signature;
  signature.is_variadic = call[-1].ends_with("...)");
  signature.returns = spanning(*first, call[-1]);
  signature.return_type = spanning(*type, call[signature.is_variadic ? -2 : -1]);
  signature.callee = call->substr(0, end_of_name(*call, 0));
  const std::size_t opening = signature.callee.size() + 1;
  signature.list = call->substr(opening, call->rfind(')') - opening);
  for (const Text part : split_outside(signature.list, ',')) {
    signature.is_variadic |= part == "...";
    signature.operands.emplace_back(part);
  }
  signature.trailer.assign(call + 1, words.end());
  return signature;
}

Instruction::Instruction(Text line) : text(line) {
  line.remove_prefix(line.find_first_not_of(' '));
  if (line.starts_with('%')) {
    result = line.substr(0, end_of_name(line, 0));
    line.remove_prefix(result.size() + Text(" = ").size());
  }
  parts = split_outside(line, ',');
  std::erase_if(parts, [](Text part) { return part.starts_with('!'); });
  code = spanning(parts.front(), parts.back());
  const auto take_word = [&] {
    const Text word = parts[0].substr(0, parts[0].find(' '));
    parts[0].remove_prefix(std::min(parts[0].size(), word.size() + 1));
    return word;
  };
  opcode = take_word();
  while (is_flag(parts[0].substr(0, parts[0].find(' ')))) {
    const Text word = take_word();
    flags = flags.empty() ? word : spanning(flags, word);
  }
}

std::vector<Text> statements_of(Text body) {
  std::vector<Text> statements;
  while (!body.empty()) {
    const Text line = body.substr(0, body.find('\n'));
    body.remove_prefix(std::min(body.size(), line.size() + 1));
    if (line.empty() || line.starts_with("    #dbg")) continue;
    if (line.starts_with("   ") || line.starts_with("  ]")) {
      statements.back() = spanning(statements.back(), line);
    } else {
      statements.push_back(line);
    }
  }
  return statements;
}

std::vector<Text> names_in(Text text, char sigil) {
  std::vector<Text> names;
  for (std::size_t at = text.find(sigil); at != Text::npos; at = text.find(sigil, at)) {
    names.push_back(text.substr(at, end_of_name(text, at) - at));
    at += names.back().size();
  }
  return names;
}

Text bare(Text name) {
  name.remove_prefix(std::min<std::size_t>(name.size(), 1));
  return name.starts_with('"') ? name.substr(1, name.size() - 2) : name;
}

std::uint32_t number_after(Text text, Text start) {
  const std::size_t at = text.find(start);
  std::uint32_t value = 0;
  if (at != Text::npos)
    std::from_chars(text.data() + at + start.size(), text.data() + text.size(), value);
  return value;
}

}  // namespace hostcore::tools::llvm
