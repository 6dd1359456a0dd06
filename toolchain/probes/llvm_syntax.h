#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// Takes apart the instructions and function heads that clang writes. Every result borrows the text.
namespace hostcore::tools::llvm {

using Text = std::string_view;

// Splits at separators outside all brackets and quotes, and trims the parts.
std::vector<Text> split_outside(Text text, char separator);

// From the start of the first part to the end of the last.
inline Text spanning(Text first, Text last) { return {first.begin(), last.end()}; }

// "i32* noundef align 4 %p", or a constant in the place of %p.
struct Operand {
  explicit Operand(Text given);
  Operand(Text of_type, Text with_value) : type(of_type), value(with_value) {}

  bool is_local() const { return value.starts_with('%'); }
  bool is_pointer() const { return type.ends_with('*') || type == "ptr"; }
  // 0 unless it is an integer of at most 64 bits.
  int integer_bits() const;
  // 0 unless it is a number or a pointer that fits a register.
  int scalar_bytes() const;
  bool has(Text attribute) const { return text.find(attribute) != Text::npos; }

  Text text;
  Text type;
  Text value;
};

// "noundef i32 @f(i32 %a) #3", as it follows `define`, `call` or `invoke`.
struct Signature {
  // Nothing for inline assembly, or a call through a cast.
  static std::optional<Signature> parse(Text text);

  Text returns;      // with its attributes
  Text return_type;  // without
  Text callee;       // with its @ or %
  Text list;         // between the parentheses
  std::vector<Operand> operands;
  std::vector<Text> trailer;  // the words after them
  bool is_variadic = false;
};

struct Instruction {
  explicit Instruction(Text line);

  Text text;
  Text result;  // "%sum", or empty
  Text opcode;
  Text code;                // after "%sum = ", and without metadata
  std::vector<Text> parts;  // of what follows the opcode and its flags, between commas
  Text flags;               // "nsw", "volatile", "slt" and the like
};

// The lines of a body, with each instruction that takes several joined up. Labels are among them.
std::vector<Text> statements_of(Text body);
inline bool is_label(Text statement) { return !statement.starts_with(' '); }

// Every name that starts with `sigil`, which is @ or %.
std::vector<Text> names_in(Text text, char sigil);
// Without its sigil and quotes.
Text bare(Text name);
// The digits after `start`, or 0.
std::uint32_t number_after(Text text, Text start);

}  // namespace hostcore::tools::llvm
