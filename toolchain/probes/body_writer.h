#pragma once

#include <fmt/core.h>

#include <map>
#include <string>

#include "observers/probes/point.h"
#include "probes/module.h"

namespace hostcore::tools::probing {

// The text of one copied function as it grows, with its table of points. Values are LLVM's: "%t.3",
// or a constant.
class BodyWriter {
 public:
  // `scope` is the number of the copy's own debug node, or 0 if it has none.
  BodyWriter(const Module& module, const Function& function, std::uint32_t scope);

  // What follows belongs to the source line of this statement.
  void move_to(Text statement);
  void label(Text line) { text_ += fmt::format("{}\n", line); }
  void statement(Text result, Text code);
  // Repeats a call of llvm.dbg.declare, so that a debugger finds the variable in the copy too.
  void declare_variable(Text declaration);
  // Gives the instruction's result a new name, and returns it.
  std::string value(Text code);

  // The operand as an i64. It must have scalar_bytes.
  std::string as_word(const llvm::Operand& operand);
  std::string load_word(Text pointer);
  void store_word(Text word, Text pointer);
  // The address of a Frame's member.
  std::string in_frame(Text frame, std::size_t byte_offset);

  // Adds a point on the present line, and returns its number. Library code has no table.
  std::int32_t add_point(probes::Point point, Text name = "");
  // Calls hostcore_probe_NAME with the frame, the point and these words.
  std::string ask(Text name, std::int32_t point, std::initializer_list<Text> words);
  void tell(Text name, std::int32_t point, std::initializer_list<Text> words);

  const std::string& text() const { return text_; }
  // The definition of the table, and its address as an i64.
  std::string table() const;
  std::string table_address() const;

  const Text frame;  // the one that hooks are given

 private:
  std::string hook_call(Text type, Text name, std::int32_t point,
                        std::initializer_list<Text> words) const;
  std::string in_copy(Text node) const;
  std::int32_t intern(Text text);

  const Module& module_;
  const Function& function_;
  const std::uint32_t scope_;
  LlvmText::Place place_;
  std::string block_;  // the scope of place_
  std::string text_;
  std::uint32_t values_ = 0;
  std::vector<probes::Point> points_;  // their offsets count from the start of texts_
  std::string texts_;
  std::map<std::string, std::int32_t, std::less<>> interned_;
};

inline constexpr Text kCallersFrame = "%hostcore.caller";

}  // namespace hostcore::tools::probing
