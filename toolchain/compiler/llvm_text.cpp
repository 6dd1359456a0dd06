#include "compiler/llvm_text.h"

#include <charconv>
#include <filesystem>

#include "compiler/process.h"

namespace hostcore::tools {
namespace {

// What lies between `start` and the next of `stops`.
std::string_view after(std::string_view text, std::string_view start, std::string_view stops) {
  const std::size_t found = text.find(start);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + start.size());
  return text.substr(0, text.find_first_of(stops));
}

std::uint32_t number(std::string_view digits, int base = 10) {
  std::uint32_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return value;
}

// Bytes outside ASCII are written as \E7.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    plain += text[i] == '\\' ? static_cast<char>(number(text.substr(i + 1, 2), 16)) : text[i];
    if (text[i] == '\\') i += 2;
  }
  return plain;
}

std::string_view symbol_in(std::string_view line) {
  return after(line, holds(line, " @\"") ? " @\"" : " @", "\"(), ");
}

}  // namespace

LlvmText::LlvmText(std::string_view text) {
  Function* open = nullptr;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("define ")) {
      open = &(functions_[symbol_in(line)] = {line, {}});
    } else if (line.starts_with("  ") && open != nullptr) {
      // An invoke goes on in a second line, which holds its place.
      if (holds(line, " unwind label ") && !open->lines.empty()) {
        open->lines.back() = {open->lines.back().begin(), line.end()};
      } else {
        open->lines.push_back(line);
      }
    } else if (line.starts_with('!')) {
      nodes_[after(line, "!", " ")] = line;
    } else if (line.starts_with('@') && holds(line, " constant ")) {
      constants_.insert(after(line, "@", " "));
    }
  }
}

LlvmText::Instruction LlvmText::parse(std::string_view line) {
  Instruction instruction{.text = line};
  line.remove_prefix(2);
  if (line.starts_with('%')) {
    instruction.result = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), instruction.result.size() + 3));
  }
  instruction.opcode = line.substr(0, line.find(' '));
  if (instruction.opcode == "call" || instruction.opcode == "invoke")
    instruction.callee = symbol_in(line);
  // A saturating cast is a call in form only.
  if (instruction.callee.starts_with("llvm.fpto"))
    instruction.opcode = after(instruction.callee, ".", ".");
  for (std::size_t at = line.find('%'); at != std::string_view::npos; at = line.find('%', at + 1))
    instruction.operands.push_back(line.substr(at, line.find_first_of(",) ", at) - at));
  return instruction;
}

bool LlvmText::names_constant(std::string_view line) const {
  return constants_.contains(symbol_in(line));
}

std::string_view LlvmText::node(std::string_view text, std::string_view field) const {
  const auto found = nodes_.find(after(text, field, ",) "));
  return found != nodes_.end() ? found->second : "";
}

LlvmText::Place LlvmText::place_of(std::string_view line) const {
  const std::string_view location = node(line, "!dbg !");
  const std::string_view file =
      node(holds(location, " file: !") ? location : node(location, "scope: !"), " file: !");
  if (file.empty()) return {};
  const auto [path, is_new] = paths_.try_emplace(file);
  if (is_new) {
    path->second = absolute(std::filesystem::path(unescape(after(file, "directory: \"", "\""))) /
                            unescape(after(file, "filename: \"", "\"")))
                       .lexically_normal();
  }
  return {path->second, number(after(location, "line: ", ",)")),
          number(after(location, "column: ", ",)"))};
}

std::string_view LlvmText::name_of(const Function& function) const {
  return after(node(function.header, "!dbg !"), "name: \"", "\"<");
}

}  // namespace hostcore::tools
