#include "probes/body_writer.h"

#include <cctype>
#include <cstring>

#include "compiler/process.h"

namespace hostcore::tools::probing {

using probes::Point;

BodyWriter::BodyWriter(const Module& module, const Function& function, std::uint32_t scope)
    : frame(function.role == Role::Own ? "%hostcore.frame" : kCallersFrame),
      module_(module),
      function_(function),
      scope_(scope),
      place_(module.place_of(function.header)),
      block_(in_copy("")) {
  add_point({}, function.name);
}

// A block or a variable, spelt out again with the copy as its outermost scope.
std::string BodyWriter::in_copy(Text node) const {
  constexpr Text kScope = "scope: !";
  const Text outer = module_.parsed().node(node, kScope);
  if (holds(node, "!DILexicalBlockFile(")) return in_copy(outer);
  if (!holds(node, "!DILexicalBlock(") && !holds(node, "!DILocalVariable("))
    return fmt::format("!{}", scope_);
  node.remove_prefix(node.find("!DI"));
  const std::size_t field = node.find(kScope);
  return fmt::format("{}scope: {}{}", node.substr(0, field), in_copy(outer),
                     node.substr(node.find_first_of(",)", field)));
}

void BodyWriter::move_to(Text statement) {
  LlvmText::Place place = module_.place_of(statement);
  if (place.line == 0) return;
  place_ = std::move(place);
  const LlvmText& parsed = module_.parsed();
  block_ = in_copy(parsed.node(parsed.node(statement, "!dbg !"), "scope: !"));
}

void BodyWriter::declare_variable(Text declaration) {
  constexpr Text kVariable = ", metadata !";
  const Text code = llvm::Instruction(declaration).code;
  const std::size_t field = code.find(kVariable);
  if (scope_ == 0 || field == Text::npos) return;
  move_to(declaration);
  statement("", fmt::format("{}, metadata {}{}", code.substr(0, field),
                            in_copy(module_.parsed().node(code, kVariable)),
                            code.substr(code.find(',', field + 1))));
}

void BodyWriter::statement(Text result, Text code) {
  text_ += result.empty() ? fmt::format("  {}", code) : fmt::format("  {} = {}", result, code);
  // A debugger and a crash report need no more than these, and they are slow to read.
  const bool is_placed = code.starts_with("call") || code.starts_with("invoke") ||
                         code.starts_with("load") || code.starts_with("store");
  if (scope_ != 0 && is_placed)
    text_ += fmt::format(", !dbg !DILocation(line: {}, scope: {})", place_.line, block_);
  text_ += '\n';
}

std::string BodyWriter::value(Text code) {
  std::string name = fmt::format("%hc.{}", values_++);
  statement(name, code);
  return name;
}

std::string BodyWriter::as_word(const llvm::Operand& operand) {
  const bool is_number = operand.value.find_first_not_of("-0123456789") == Text::npos;
  if (operand.integer_bits() != 0 && is_number) return std::string(operand.value);
  if (operand.value == "true") return "1";
  if (!operand.is_local() && (operand.is_pointer() || operand.integer_bits() != 0)) return "0";
  if (operand.type == "i64") return std::string(operand.value);
  if (operand.is_pointer())
    return value(fmt::format("ptrtoint {} {} to i64", operand.type, operand.value));
  if (operand.integer_bits() != 0)
    return value(fmt::format("zext {} {} to i64", operand.type, operand.value));
  const std::string type = fmt::format("i{}", operand.scalar_bytes() * 8);
  return as_word(
      {type, value(fmt::format("bitcast {} {} to {}", operand.type, operand.value, type))});
}

std::string BodyWriter::load_word(Text pointer) {
  std::string name = fmt::format("%hc.{}", values_++);
  text_ += fmt::format("  {} = load i64, {} {}\n", name, module_.word_pointer(), pointer);
  return name;
}

void BodyWriter::store_word(Text word, Text pointer) {
  text_ += fmt::format("  store i64 {}, {} {}\n", word, module_.word_pointer(), pointer);
}

std::string BodyWriter::in_frame(Text of_frame, std::size_t byte_offset) {
  return value(fmt::format("getelementptr i64, {} {}, i64 {}", module_.word_pointer(), of_frame,
                           byte_offset / sizeof(std::uint64_t)));
}

std::int32_t BodyWriter::intern(Text text) {
  const auto [entry, is_new] = interned_.emplace(text, static_cast<std::int32_t>(texts_.size()));
  if (is_new) texts_.append(text).push_back('\0');
  return entry->second;
}

std::int32_t BodyWriter::add_point(Point point, Text name) {
  if (function_.role != Role::Own) return probes::Frame::kAtCall;
  point.file_offset = intern(place_.file);
  point.name_offset = intern(name);
  point.line = place_.line;
  points_.push_back(point);
  return static_cast<std::int32_t>(points_.size() - 1);
}

std::string BodyWriter::hook_call(Text type, Text name, std::int32_t point,
                                  std::initializer_list<Text> words) const {
  std::string call = fmt::format("call {} @hostcore_probe_{}({} {}, i64 {}", type, name,
                                 module_.word_pointer(), frame, point);
  for (const Text word : words) call.append(", i64 ").append(word);
  return call + ")";
}

std::string BodyWriter::ask(Text name, std::int32_t point, std::initializer_list<Text> words) {
  return value(hook_call("i64", name, point, words));
}

void BodyWriter::tell(Text name, std::int32_t point, std::initializer_list<Text> words) {
  statement("", hook_call("void", name, point, words));
}

std::string BodyWriter::table() const {
  if (points_.empty()) return "";
  std::string bytes(points_.size() * sizeof(Point), '\0');
  for (std::size_t i = 0; i < points_.size(); ++i) {
    Point point = points_[i];
    const auto to_texts = static_cast<std::int32_t>((points_.size() - i) * sizeof(Point));
    point.file_offset += to_texts;
    point.name_offset += to_texts;
    std::memcpy(&bytes[i * sizeof(Point)], &point, sizeof point);
  }
  bytes += texts_;
  std::string escaped;
  for (const unsigned char c : bytes) {
    escaped +=
        std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:02X}", c);
  }
  return fmt::format("@\"{}.points\" = private constant [{} x i8] c\"{}\", align 4\n",
                     llvm::bare(function_.signature.callee), bytes.size(), escaped);
}

std::string BodyWriter::table_address() const {
  const std::string type =
      module_.word_pointer() == "ptr"
          ? "ptr"
          : fmt::format("[{} x i8]*", points_.size() * sizeof(Point) + texts_.size());
  return fmt::format("ptrtoint {} @\"{}.points\" to i64", type,
                     llvm::bare(function_.signature.callee));
}

}  // namespace hostcore::tools::probing
