#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hostcore::tools {

// The little of LLVM's textual IR that the refusals need: instructions, and where they came from.
// It borrows the text.
class LlvmText {
 public:
  struct Place {
    std::string file;  // absolute; empty if unknown
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };

  struct Instruction {
    std::string_view text;
    std::string_view result;  // "%conv", or empty
    std::string_view opcode;
    std::string_view callee;                 // of a direct call
    std::vector<std::string_view> operands;  // every %name after the opcode
  };

  struct Function {
    std::string_view header;
    std::vector<std::string_view> lines;
  };

  explicit LlvmText(std::string_view text);

  // Those that are defined, by symbol.
  const std::map<std::string_view, Function>& functions() const { return functions_; }
  static Instruction parse(std::string_view line);
  // Whether the first global that the line names is one that cannot change.
  bool names_constant(std::string_view line) const;
  // Of an instruction's line or a function's header.
  Place place_of(std::string_view line) const;
  // As in the source, without scope or template arguments.
  std::string_view name_of(const Function& function) const;
  // The line that defines the debug node whose number follows `field`; empty if there is none.
  std::string_view node(std::string_view text, std::string_view field) const;

 private:
  std::map<std::string_view, Function> functions_;
  std::map<std::string_view, std::string_view> nodes_;  // debug information, by number
  std::set<std::string_view> constants_;
  mutable std::map<std::string_view, std::string> paths_;  // by a file's node
};

}  // namespace hostcore::tools
