#include "compiler/refusals.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "compiler/device_code.h"
#include "compiler/llvm_text.h"
#include "compiler/object_file.h"
#include "compiler/process.h"
#include "hostcore/detail/instruction.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
using Instruction = LlvmText::Instruction;

// "expf" or "std::exp". sqrt and the functions that only round or compare are not among them.
bool is_c_maths(std::string_view name) {
  constexpr std::string_view kNames =
      " exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh"
      " asinh acosh atanh erf erfc cbrt ";
  if (name.starts_with("std::")) name.remove_prefix(5);
  const auto is_listed = [&](std::string_view word) {
    return holds(kNames, fmt::format(" {} ", word));
  };
  return name == "sqrtf" || is_listed(name) ||
         (name.ends_with('f') && is_listed(name.substr(0, name.size() - 1)));
}

class RefusalFinder {
 public:
  RefusalFinder(std::string_view marked, const Chip& chip) : tokens_(marked), chip_(chip) {
    for (const std::string& file : tokens_.files())
      paths_.push_back(file.empty() ? "" : std::filesystem::absolute(file).lexically_normal());
    for (const DeviceFunction& function : find_device_functions(tokens_)) note(function);
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_.is_one_of(i, {"class", "struct", "union"})) classes_.insert(tokens_[i + 1]);
      const bool is_aggregate = tokens_.is_one_of(i + 1, {"[", "{"}) || tokens_[i + 2] == "{";
      if (tokens_.is_word(i) && is_aggregate && is_constexpr(i))
        constexpr_variables_.insert(tokens_[i]);
      names_double_ |= tokens_[i] == "double";
      if (tokens_.is_word(i) && tokens_[i + 1] == "(") before_parentheses_.emplace(tokens_[i], i);
    }
  }

  void read_diagnostics(std::string_view diagnostics) {
    for (const std::string_view line : split(diagnostics, '\n')) {
      const std::size_t warning = line.find(": warning: ");
      if (warning == std::string_view::npos || !line.ends_with("narrowing]")) continue;
      for (const auto& [place, token] : device_tokens_) {
        if (!line.starts_with(place_of(token) + ":")) continue;
        refuse(token,
               "the device's compiler refuses a narrowing conversion in braces; write a "
               "static_cast to the member's type");
        break;
      }
    }
  }

  void read_code(const LlvmText& code) {
    for (const auto& [symbol, function] : code.functions()) {
      if (!device_files_.contains(code.place_of(function.header).file)) continue;
      from_double_variable_.clear();
      converted_to_double_.clear();
      constants_.clear();
      for (const std::string_view line : function.lines) {
        const LlvmText::Place place = code.place_of(line);
        const auto found = device_tokens_.find({place.file, place.line, place.column});
        if (found == device_tokens_.end()) continue;
        const Instruction instruction = LlvmText::parse(line);
        if (!instruction.callee.empty()) judge_call(code, instruction, found->second);
        if (chip_.arch != Arch::A2) continue;
        if (is_constant(code, instruction)) {
          constants_.insert(instruction.result);
          continue;
        }
        judge_unsigned(instruction, found->second);
        if (names_double_) judge_double(instruction, found->second);
      }
    }
  }

  Refusals verdict(std::string_view code) const {
    Refusals all{.code = with_faults(code)};
    for (const auto& [file, line, is_error, text] : found_)
      (is_error ? all.errors : all.warnings) +=
          fmt::format("{}:{}: {}: {}\n", file, line, is_error ? "error" : "warning", text);
    return all;
  }

 private:
  // The hook is in runtime/machine/scalar_checks.cpp.
  std::string with_faults(std::string_view code) const {
    if (faults_.empty()) return "";
    std::string text;
    std::string places = "declare void @hostcore_on_unsigned_conversion(i64, i64) nounwind\n";
    const bool has_plain_pointers = holds(code, "(ptr ");
    const char* done = code.data();
    for (const auto& [line, token] : faults_) {
      const std::string& file = tokens_.files()[tokens_.at(token).file];
      const std::string name = fmt::format("@.hostcore.file.{}", line - code.data());
      const std::string type = fmt::format("[{} x i8]", file.size() + 1);
      places += fmt::format("{} = private constant {} c\"", name, type);
      for (const unsigned char byte : file) places += fmt::format("\\{:02X}", byte);
      places += "\\00\"\n";
      text.append(done, line);
      text += fmt::format(
          "  call void @hostcore_on_unsigned_conversion(i64 ptrtoint ({} {} to i64), i64 {})\n",
          has_plain_pointers ? "ptr" : type + "*", name, tokens_.at(token).line);
      done = line;
    }
    return text.append(done, code.data() + code.size()) + places;
  }

  void note(const DeviceFunction& function) {
    bool has_mark = false;
    for (Index i = function.begin; i < function.head_end; i = std::max(i, tokens_.partner(i)) + 1) {
      device_names_.insert(tokens_[i]);
      has_mark |= tokens_[i] == kDeviceMark;
    }
    // A source that defines __aicore__ away cannot be held to it.
    if (function.is_entry && function.body_end != Tokens::kNone && !has_mark)
      marks_are_complete_ = false;
    for (Index i = function.begin; i <= function.body_end && !function.is_also_for_host; ++i) {
      const Token& token = tokens_.at(i);
      device_tokens_.emplace(std::tuple(paths_[token.file], token.line, tokens_.column(i)), i);
      device_files_.insert(paths_[token.file]);
    }
  }

  std::string place_of(Index token) const {
    return fmt::format("{}:{}", tokens_.files()[tokens_.at(token).file], tokens_.at(token).line);
  }

  void refuse(Index token, std::string text, bool is_confirmed = true) {
    found_.emplace(tokens_.files()[tokens_.at(token).file], tokens_.at(token).line, is_confirmed,
                   std::move(text));
  }

  // The device's compiler folds what this clang leaves to its optimiser: an element of a table, or
  // a call to a constexpr function.
  bool is_constant(const LlvmText& code, const Instruction& instruction) const {
    const auto is_known = [&](std::string_view operand) {
      return constants_.contains(operand) || constexpr_variables_.contains(operand.substr(1)) ||
             starts_with_any(operand, {"%struct.", "%class.", "%\""});
    };
    if (instruction.result.empty() || is_among(instruction.opcode, {"alloca", "phi"}) ||
        !std::ranges::all_of(instruction.operands, is_known)) {
      return false;
    }
    if (holds(instruction.text, "@") && instruction.callee.empty())
      return code.names_constant(instruction.text);
    const auto callee = code.functions().find(instruction.callee);
    if (instruction.callee.empty() || starts_with_any(instruction.callee, {"_ZNSt", "llvm."}))
      return true;
    if (callee == code.functions().end()) return false;
    const auto [first, last] = before_parentheses_.equal_range(code.name_of(callee->second));
    return std::any_of(first, last, [&](auto& named) { return is_constexpr(named.second); });
  }

  // Whether this is the name in a constexpr declaration.
  bool is_constexpr(Index name) const {
    for (Index i = name - 1; !tokens_.is_one_of(i, {"", ";", "{", "}", "="}); --i) {
      if (tokens_[i] == "constexpr") return tokens_[i - 1] != "if";
    }
    return false;
  }

  // A conversion's place is where its operand begins.
  bool follows_cast(Index token) const {
    if (tokens_[token - 1] == ")")
      return !tokens_.is_one_of(tokens_.partner(token - 1) - 1, {"if", "while", "for"});
    if (tokens_[token - 1] != "(") return false;
    return tokens_.is_one_of(token - 2, {"float", "uint32_t"}) ||
           (tokens_[token - 2] == ">" && tokens_[token - 5] == "static_cast");
  }

  void judge_unsigned(const Instruction& instruction, Index token) {
    if ((instruction.opcode != "uitofp" && instruction.opcode != "fptoui") ||
        holds(instruction.text, " i1 ")) {
      return;
    }
    const bool is_confirmed =
        holds_any(instruction.text, {"uitofp i32 ", ".sat.i32."}) && follows_cast(token);
    if (!is_confirmed && !holds_any(instruction.text, {" i8 ", " i16 ", ".i8.", ".i16."}))
      faults_.emplace(instruction.text.data(), token);
    refuse(token,
           fmt::format("the device's compiler {} a conversion between an unsigned integer and a "
                       "float; go through int32_t or int64_t",
                       is_confirmed ? "refuses" : "probably refuses"),
           is_confirmed);
  }

  // Constants such as the 0.5 in `x * 0.5` pass, and so does copying a double.
  void judge_double(const Instruction& instruction, Index token) {
    const auto takes = [&](const std::set<std::string_view>& values) {
      return std::ranges::any_of(instruction.operands,
                                 [&](std::string_view name) { return values.contains(name); });
    };
    const auto is = [&](std::initializer_list<std::string_view> opcodes) {
      return std::ranges::count(opcodes, instruction.opcode) != 0;
    };
    const bool computes = is({"fadd", "fsub", "fmul", "fdiv", "fneg"});
    if (holds(instruction.text, "= load double,") || (computes && takes(from_double_variable_)))
      from_double_variable_.insert(instruction.result);
    if ((is({"fpext", "sitofp", "uitofp"}) && holds(instruction.text, " to double")) ||
        (computes && takes(converted_to_double_))) {
      converted_to_double_.insert(instruction.result);
    }
    const bool sets_variable = is({"store"}) && !holds(instruction.text, "%ref.tmp");
    if ((sets_variable && takes(converted_to_double_)) ||
        (is({"fptrunc", "fptosi", "fptoui"}) && takes(from_double_variable_))) {
      refuse(token,
             "the device's compiler refuses a conversion to or from a double variable; use float");
    }
  }

  static std::string_view first_argument_of(const Instruction& call) {
    const std::string_view rest = call.text.substr(call.text.find(call.callee));
    return rest.substr(0, rest.find(','));
  }

  void judge_call(const LlvmText& code, const Instruction& call, Index token) {
    const std::string signature = demangle(call.callee);
    const auto defined = code.functions().find(call.callee);
    const std::string_view scoped = std::string_view(signature).substr(0, signature.find('('));
    const bool is_defined = defined != code.functions().end();
    const std::string_view name =
        is_defined ? code.name_of(defined->second) : scoped.substr(scoped.rfind(':') + 1);
    if (marks_are_complete_ &&
        (is_defined ? is_host_function(code, defined->second) : is_declared_for_host(name))) {
      refuse(token,
             fmt::format("device code calls {}, a host function; declare it __aicore__", name));
    }
    if (!is_defined && scoped.starts_with("operator new")) {
      refuse(token, "the device has no heap, so no new; use a local object, or a TBuf");
    } else if (call.callee == "__cxa_throw") {
      refuse(token, "the device has no exceptions; use ascendc_assert or Trap");
    }
    if (chip_.arch == Arch::A2) judge_call_on_a2(signature, token);
    if (!chip_.is_split() &&
        holds(signature, " AscendC::ToFloat<hostcore::numbers::Float16Format<8>"))
      refuse(token, fmt::format("{} has no bfloat16_t scalars", chip_.name));
    if (chip_.arch == Arch::Ascend950 && signature.starts_with("pipe_barrier(") &&
        first_argument_of(call).ends_with(fmt::format(" {}", static_cast<int>(detail::Pipe::V)))) {
      refuse(token, "the 950's pipe_barrier does not take PIPE_V; write PipeBarrier<PIPE_V>()");
    }
  }

  void judge_call_on_a2(const std::string& signature, Index token) {
    const std::string name = signature.substr(0, signature.find('('));
    if (is_c_maths(name) && !tokens_[token].starts_with("__builtin_") &&
        !device_names_.contains(tokens_[token])) {
      refuse(token, fmt::format("the device has no C maths library, so no {}; use the vector call "
                                "on a tensor, or sqrt, which is built in",
                                name));
    } else if (holds(signature, "hostcore::numbers::Float16Format<") &&
               holds_any(name, {"::operator+", "::operator-", "::operator*", "::operator/"}) &&
               !signature.ends_with("operator-() const")) {
      refuse(token, holds(signature, "Float16Format<5>")
                        ? "the device's compiler refuses arithmetic on a half scalar; convert it "
                          "to float first"
                        : "the device's compiler refuses arithmetic on a bfloat16_t scalar; "
                          "convert it with ToFloat first");
    } else if (name == "hostcore::numbers::Float16Format<8>::operator float") {
      refuse(token, "the device's compiler refuses a cast of a bfloat16_t scalar; use ToFloat");
    } else if (holds_any(name, {" AscendC::Cast<float, unsigned char",
                                " AscendC::Cast<float, signed char"})) {
      refuse(token, "A2 has no Cast from an 8-bit integer to float; cast to half, then to float");
    } else if (holds_any(name, {" AscendC::Abs<int", " AscendC::Abs<long", " AscendC::Abs<short",
                                " AscendC::Abs<signed", " AscendC::Abs<unsigned"})) {
      refuse(token, "A2 has no Abs on integers; use Max(x, -x), or cast to float");
    }
  }

  // For a function that another source defines: `int name(...);` outside device code.
  bool is_declared_for_host(std::string_view name) const {
    const auto [first, last] = before_parentheses_.equal_range(name);
    return !device_names_.contains(name) && !classes_.contains(name) &&
           std::any_of(first, last, [&](const auto& entry) {
             const Index i = entry.second;
             return tokens_.is_word(i - 1) && !tokens_.is_one_of(i - 1, {"return", "else", "do"}) &&
                    tokens_[tokens_.partner(i + 1) + 1] == ";";
           });
  }

  // Constructors, operators and constexpr functions get the benefit of the doubt.
  bool is_host_function(const LlvmText& code, const LlvmText::Function& function) const {
    const std::string_view name = code.name_of(function);
    if (device_names_.contains(name) || classes_.contains(name)) return false;
    const LlvmText::Place place = code.place_of(function.header);
    const auto [first, last] = before_parentheses_.equal_range(name);
    const auto declared = std::find_if(first, last, [&](const auto& entry) {
      const Token& token = tokens_.at(entry.second);
      return token.line == place.line && paths_[token.file] == place.file &&
             !device_tokens_.contains({place.file, place.line, tokens_.column(entry.second)});
    });
    return declared != last && !is_constexpr(declared->second);
  }

  const Tokens tokens_;
  const Chip& chip_;
  std::vector<std::string> paths_;  // of tokens_.files()
  // By file, line and column.
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, Index> device_tokens_;
  std::set<std::string> device_files_;
  std::set<std::string_view> device_names_;  // every word in the head of a device function
  std::set<std::string_view> classes_;
  std::set<std::string_view> constexpr_variables_;
  std::multimap<std::string_view, Index> before_parentheses_;
  bool marks_are_complete_ = true;
  bool names_double_ = false;
  std::set<std::string_view> from_double_variable_;  // values of the function being read
  std::set<std::string_view> converted_to_double_;
  std::set<std::string_view> constants_;
  std::set<std::tuple<std::string, std::uint32_t, bool, std::string>> found_;
  std::map<const char*, Index> faults_;  // by the start of a line of the code
};

}  // namespace

Refusals find_refusals(std::string_view marked, std::string_view code, std::string_view diagnostics,
                       const Chip& chip) {
  RefusalFinder judge(marked, chip);
  judge.read_diagnostics(diagnostics);
  judge.read_code(LlvmText(code));
  return judge.verdict(code);
}

}  // namespace hostcore::tools
