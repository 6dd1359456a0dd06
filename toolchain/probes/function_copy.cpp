#include "probes/function_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>

#include "compiler/process.h"
#include "probes/api_arguments.h"
#include "probes/body_facts.h"
#include "probes/body_writer.h"

namespace hostcore::tools::probing {
namespace {

using llvm::Instruction;
using llvm::Operand;
using llvm::Signature;
using namespace probes;

constexpr Text kNoMark = "0";

Action action_of(Text opcode) {
  constexpr std::pair<Text, Action> kActions[] = {
      {"add", Action::Add},           {"sub", Action::Subtract},    {"mul", Action::Multiply},
      {"shl", Action::ShiftLeft},     {"lshr", Action::ShiftRight}, {"ashr", Action::ShiftRight},
      {"udiv", Action::Divide},       {"sdiv", Action::Divide},     {"urem", Action::Remainder},
      {"srem", Action::Remainder},    {"and", Action::And},         {"xor", Action::Xor},
      {"or", Action::Other},          {"icmp", Action::Other},      {"fcmp", Action::Other},
      {"fadd", Action::Other},        {"fsub", Action::Other},      {"fmul", Action::Other},
      {"fdiv", Action::OtherDivision}};
  for (const auto& [name, action] : kActions) {
    if (name == opcode) return action;
  }
  return Action::None;
}

// Such a function might read or write anything that it is given.
bool is_unseen_code(const Signature& call) {
  constexpr Text kHarmless[] = {"@_ZN8hostcore", "@_ZNK8hostcore", "@llvm.", "@__",     "@hostcore",
                                "@_ZNS",         "@_ZSt",          "@puts",  "@printf", "@fprintf"};
  return std::ranges::none_of(kHarmless,
                              [&](Text start) { return call.callee.starts_with(start); }) &&
         std::ranges::any_of(call.operands, [](auto& one) { return one.scalar_bytes() == 8; });
}

// That the compiler counts on: a packed struct's members have none.
std::uint32_t alignment_of(const Instruction& access) {
  const std::uint32_t size = Operand(access.parts[0]).scalar_bytes();
  return std::min(size, llvm::number_after(access.code, ", align "));
}

std::size_t argument_offset(std::size_t index) {
  return offsetof(Frame, arguments) + index * sizeof(Mark);
}

class Copier {
 public:
  Copier(const Module& module, const Function& function, std::uint32_t scope)
      : module_(module),
        function_(function),
        is_own_(function.role == Role::Own),
        statements_(llvm::statements_of(function.body)),
        facts_(statements_),
        out_(module, function, scope) {}

  CopiedBody copy() {
    if (is_own_) take_arguments();
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      if (!llvm::is_label(statements_[i])) {
        if (!BodyFacts::is_annotation(statements_[i])) {
          rewrite(Instruction(statements_[i]));
        } else if (holds(statements_[i], "@llvm.dbg.declare(")) {
          out_.declare_variable(statements_[i]);
        }
      } else if (i != 0) {
        open_block(statements_[i]);
      }
    }
    std::string head = llvm::is_label(statements_[0]) ? fmt::format("{}\n", statements_[0]) : "";
    if (is_own_) {
      head += fmt::format(
          "  {0} = alloca i64, i32 {1}\n  %hostcore.points = {2}\n"
          "  call void @hostcore_probe_enter({3} {0}, {3} {4}, i64 %hostcore.points)\n",
          out_.frame, sizeof(Frame) / sizeof(Mark), out_.table_address(), module_.word_pointer(),
          kCallersFrame);
    }
    return {head + out_.text(), out_.table()};
  }

 private:
  Text mark_of(Text value) const {
    const auto found = marks_.find(value);
    return found != marks_.end() ? found->second : kNoMark;
  }
  void set_mark(Text value, Text mark) {
    if (is_own_ && mark != kNoMark) marks_[value] = mark;
  }

  void take_arguments() {
    const auto& parameters = function_.signature.operands;
    for (std::size_t i = 0; i < std::min<std::size_t>(parameters.size(), Frame::kMostArguments);
         ++i) {
      if (parameters[i].value != "%this")
        set_mark(parameters[i].value,
                 out_.load_word(out_.in_frame(kCallersFrame, argument_offset(i))));
    }
  }

  void open_block(Text label) {
    out_.label(label);
    block_ = label.substr(0, label.find(':'));
    if (const auto rest = after_invokes_.extract(block_)) rest.mapped()();
  }

  // The instruction as it was, but that a pointer to a copied function leads to the copy.
  void keep(const Instruction& instruction) { keep_as(instruction.result, instruction.code); }
  void keep_as(Text result, Text code) {
    std::string text;
    const char* done = code.data();
    for (const Text name : llvm::names_in(code, '@')) {
      const Function* named = module_.find(name);
      if (named == nullptr || !named->is_copied() || !named->is_pointed_to || named->is_entry)
        continue;
      text.append(done, name.data()).append(named->stand_in_symbol());
      done = name.data() + name.size();
    }
    out_.statement(result, text.append(done, code.data() + code.size()));
  }

  void rewrite(const Instruction& in) {
    out_.move_to(in.text);
    if (in.opcode == "load") return rewrite_load(in);
    if (in.opcode == "store") return rewrite_store(in);
    if (in.opcode == "call" || in.opcode == "invoke") return rewrite_call(in);
    if (in.opcode == "ret" && in.parts[0] != "void") {
      out_.store_word(mark_of(Operand(in.parts[0]).value),
                      out_.in_frame(kCallersFrame, offsetof(Frame, result)));
    }
    if (!is_own_) return keep(in);
    if ((in.opcode == "br" || in.opcode == "switch") && in.parts.size() > 1)
      out_.tell("branch", out_.add_point({}), {mark_of(Operand(in.parts[0]).value)});
    keep(in);
    if (in.opcode == "alloca") return follow_variable(in);
    if (in.opcode == "getelementptr") return follow_address(in);
    if (in.opcode == "phi") return follow_phi(in);
    if (in.opcode == "select") return follow_select(in);
    if (action_of(in.opcode) != Action::None) return follow_arithmetic(in);
    if (in.opcode == "extractvalue" || in.opcode == "fneg")
      return set_mark(in.result, mark_of(Operand(in.parts[0]).value));
    if (const std::size_t to = in.parts[0].rfind(" to "); to != Text::npos)
      follow_cast(in, Operand(in.parts[0].substr(0, to)), Operand(in.parts[0].substr(to + 4)));
  }

  std::string size_of(Text type) const {
    return fmt::format("ptrtoint ({1} getelementptr ({0}, {1} null, i32 1) to i64)", type,
                       pointer_to(type));
  }

  void follow_variable(const Instruction& in) {
    const Text type = in.parts[0];
    // The compiler's own have a dot in their names, and the API's types initialise themselves.
    const bool may_be_unset = !holds(in.result, ".") && in.result != "%retval" &&
                              !(holds(type, "AscendC::") && holds(type, "Tensor")) &&
                              !(holds(type, "AscendC::") && holds(type, "Params"));
    if (facts_.is_plain_variable(in.result)) {
      const std::string& cell = cells_[in.result] = out_.value("alloca i64");
      if (!may_be_unset) return out_.store_word(kNoMark, cell);
      const Mark point = sizeof(Point) * out_.add_point({}, facts_.source_name_of(in.result));
      out_.store_word(out_.value(fmt::format("add i64 %hostcore.points, {}",
                                             static_cast<std::int64_t>(kUnset + point))),
                      cell);
      out_.statement(
          "", fmt::format("store {0} zeroinitializer, {1} {2}", type, pointer_to(type), in.result));
    } else if (may_be_unset) {
      out_.tell("variable", 0, {out_.as_word({pointer_to(type), in.result}), size_of(type)});
    }
  }

  std::string pointer_to(Text type) const {
    return module_.word_pointer() == "ptr" ? "ptr" : fmt::format("{}*", type);
  }

  // Atomic accesses order themselves, and a constant address is a global's.
  bool needs_probe(const Instruction& in, const Operand& pointer) const {
    return pointer.is_local() && !holds(in.flags, "atomic") &&
           !facts_.is_plain_variable(pointer.value) && !facts_.is_in_site(pointer.value);
  }

  void rewrite_load(const Instruction& in) {
    const Operand loaded(in.parts[0]);
    const Operand pointer(in.parts[1]);
    if (!needs_probe(in, pointer)) {
      keep(in);
      if (cells_.contains(pointer.value))
        set_mark(in.result, out_.load_word(cells_[pointer.value]));
      return;
    }
    const bool is_scalar = loaded.scalar_bytes() != 0;
    const bool may_be_unset = is_own_ && is_scalar && !in.result.starts_with("%bf.");
    const Point point{.bytes = alignment_of(in),
                      .bits = static_cast<std::uint8_t>(is_bool(in) ? 1 : 0),
                      .flags = static_cast<std::uint8_t>(may_be_unset ? kMayBeUnset : 0)};
    const std::string mark =
        out_.ask("load", out_.add_point(point, facts_.source_name_of(pointer.value)),
                 {out_.as_word(pointer), mark_of(pointer.value),
                  is_scalar ? std::to_string(loaded.scalar_bytes()) : size_of(loaded.type)});
    set_mark(in.result, mark);
    if (!may_be_unset) return keep(in);
    // The kernel goes on with a zero, as it mostly would on a fresh stack.
    const std::string found = out_.value(in.code);
    const std::string is_unset = out_.value(fmt::format("icmp slt i64 {}, 0", mark));
    out_.statement(in.result, fmt::format("select i1 {0}, {1} zeroinitializer, {1} {2}", is_unset,
                                          loaded.type, found));
  }

  bool is_bool(const Instruction& load) const {
    const Instruction* user = facts_.first_user_of(load.result);
    return user != nullptr && user->opcode == "trunc" && user->code.ends_with(" to i1");
  }

  std::uint8_t flags_for_member(Text pointer, Text name) const {
    if (!facts_.is_api_member(pointer)) return 0;
    // Newer clangs do not name a member of a union, and the API's unions hold gaps.
    if (pointer.find_first_not_of("%0123456789") == Text::npos) return kStep;
    return flags_for_name(name);
  }

  void rewrite_store(const Instruction& in) {
    const Operand stored(in.parts[0]);
    const Operand pointer(in.parts[1]);
    if (cells_.contains(pointer.value))
      out_.store_word(mark_of(stored.value), cells_[pointer.value]);
    if (!needs_probe(in, pointer)) return keep(in);
    const Text name = facts_.source_name_of(pointer.value);
    const bool is_float = stored.integer_bits() == 0 && !stored.is_pointer();
    const std::int32_t point = out_.add_point({.bytes = alignment_of(in),
                                               .action = is_float ? Action::Float : Action::None,
                                               .flags = flags_for_member(pointer.value, name)},
                                              name);
    const std::string address = out_.as_word(pointer);
    if (stored.scalar_bytes() == 0 || (stored.is_pointer() && !stored.is_local())) {
      out_.tell("copy", point,
                {address, mark_of(pointer.value), "0", kNoMark, size_of(stored.type)});
    } else {
      out_.tell("store", point,
                {address, mark_of(pointer.value), std::to_string(stored.scalar_bytes()),
                 out_.as_word(stored), mark_of(stored.value)});
    }
    keep(in);
  }

  std::string compute(const Point& point, Text first, Text first_mark, Text second,
                      Text second_mark) {
    return out_.ask("compute", out_.add_point(point), {first, first_mark, second, second_mark});
  }

  // For an element that is loaded or stored at once, or is a tensor or a queue. An array of one
  // stands for a longer one, and kernels walk a whole matrix through its first row.
  void add_array_bound(const Instruction& address, Point& point) const {
    const Instruction* user = facts_.first_user_of(address.result);
    const std::uint32_t length = llvm::number_after(address.parts[0], "[");
    if (!address.parts[0].starts_with('[') || length < 2 || user == nullptr ||
        Operand(address.parts[1]).value.starts_with("%arrayidx")) {
      return;
    }
    const bool is_accessed = (user->opcode == "load" || user->opcode == "store") &&
                             Operand(user->parts[1]).value == address.result;
    const bool is_handed_over = user->opcode != "store" && user->opcode != "icmp" &&
                                holds(address.parts[0], "class.AscendC::");
    if (!is_accessed && !is_handed_over) return;
    point.bytes = length;
    point.flags = user->opcode == "store" ? 0 : kData;
  }

  void follow_address(const Instruction& in) {
    std::string mark(mark_of(Operand(in.parts[1]).value));
    for (std::size_t i = 2; i < in.parts.size(); ++i) {
      const Operand index(in.parts[i]);
      const auto bits = static_cast<std::uint8_t>(index.integer_bits());
      if (!index.is_local() || bits == 0) continue;
      Point point{.action = Action::Offset, .bits = bits};
      if (i == 3) add_array_bound(in, point);
      mark =
          out_.ask("compute",
                   out_.add_point(point, point.bytes != 0 ? facts_.source_name_of(in.result) : ""),
                   {"0", mark, out_.as_word(index), mark_of(index.value)});
    }
    set_mark(in.result, mark);
  }

  void follow_phi(const Instruction& in) {
    std::vector<std::string> ways;
    for (const Text part : in.parts) {
      const Text way = llvm::split_outside(part, ' ').back();
      const auto halves = llvm::split_outside(way.substr(1, way.size() - 2), ',');
      ways.push_back(fmt::format("[ {}, {} ]", mark_of(halves[0]), halves[1]));
    }
    set_mark(in.result, out_.value(fmt::format("phi i64 {}", fmt::join(ways, ", "))));
  }

  void follow_select(const Instruction& in) {
    const Operand condition(in.parts[0]);
    if (condition.type != "i1") return;
    out_.tell("branch", out_.add_point({}), {mark_of(condition.value)});
    set_mark(in.result, out_.value(fmt::format("select {}, i64 {}, i64 {}", condition.text,
                                               mark_of(Operand(in.parts[1]).value),
                                               mark_of(Operand(in.parts[2]).value))));
  }

  void follow_arithmetic(const Instruction& in) {
    Operand first(in.parts[0]);
    Operand second(first.type, in.parts[1]);
    const bool is_signed = holds(in.flags, "nsw") || in.opcode == "sdiv" ||
                           (in.opcode == "icmp" && in.flags.starts_with('s'));
    Point point{.action = action_of(in.opcode),
                .bits = static_cast<std::uint8_t>(first.integer_bits()),
                .flags = is_signed ? kSigned : kUnsigned};
    if (point.bits == 0 && point.action != Action::OtherDivision) point.action = Action::Other;
    const bool tests_loop = block_.starts_with("for.cond") || block_.starts_with("while.cond");
    if (in.opcode == "icmp" && tests_loop && point.bits != 0 && in.flags.size() == 3) {
      point.action = in.flags.ends_with('t') ? Action::Below : Action::NotAbove;
      if (in.flags[1] == 'g') std::swap(first, second);
    }
    if (in.opcode == "icmp" && point.bits == 0) point.bits = 64;  // of pointers, and not of floats
    // A constant factor may be a hash's.
    if (!first.is_local() || !second.is_local()) point.flags |= kData;
    const bool needs_values =
        point.action != Action::Other && point.action != Action::OtherDivision;
    set_mark(in.result,
             compute(point, needs_values ? out_.as_word(first) : "0", mark_of(first.value),
                     needs_values ? out_.as_word(second) : "0", mark_of(second.value)));
  }

  void follow_cast(const Instruction& in, const Operand& from, const Operand& to) {
    const Text mark = mark_of(from.value);
    const bool keeps_value = in.opcode == "bitcast" || in.opcode.ends_with("ext") ||
                             holds(in.opcode, "ptr") || to.type == "i1";
    if (in.opcode == "sext" && from.integer_bits() < 32 && mark != kNoMark)
      return set_mark(in.result, compute({.action = Action::ExtendSign}, "0", mark, "0", kNoMark));
    if (keeps_value) return set_mark(in.result, mark);
    const int bits = to.integer_bits();
    Point point{.action = Action::Other};
    if (in.opcode == "trunc" && from.integer_bits() != 0 && bits % 8 == 0) {
      point = {.bytes = static_cast<std::uint32_t>(bits / 8),
               .action = Action::Cut,
               .bits = static_cast<std::uint8_t>(from.integer_bits())};
      if (facts_.takes_upper_part(from.type, bits) || comes_from_bits(from.value))
        point.flags |= kData;
      if (goes_into_api(in.result)) point.flags |= kIntoField;
    }
    set_mark(in.result, compute(point, point.action == Action::Cut ? out_.as_word(from) : "0", mark,
                                "0", kNoMark));
  }

  bool comes_from_bits(Text value) const {
    const Instruction* source = facts_.definition_of(value);
    if (source == nullptr) return false;
    // A shift by up to 6 is a division by the size of an element, a block or a repeat's lanes.
    const bool picks_field =
        source->opcode.ends_with("shr") && llvm::number_after(source->parts[1], "") - 1 >= 6;
    return picks_field || source->opcode == "xor" || source->opcode == "or";
  }

  bool goes_into_api(Text value) const {
    const Instruction* user = facts_.first_user_of(value);
    if (user == nullptr) return false;
    if (user->opcode == "store") return facts_.is_api_member(Operand(user->parts[1]).value);
    const auto call = Signature::parse(user->parts[0]);
    const Function* callee = call ? module_.find(call->callee) : nullptr;
    return callee != nullptr && callee->role == Role::Api;
  }

  void rewrite_call(const Instruction& in) {
    const auto call = Signature::parse(in.parts[0]);
    if (!call) return keep(in);
    const Function* callee = module_.find(call->callee);
    const bool matches = callee != nullptr && !call->is_variadic &&
                         callee->signature.operands.size() == call->operands.size();
    if (matches && callee->is_copied()) return call_copy(in, *call, *callee);
    if (matches && is_own_) return call_api(in, *call, *callee);
    if (call->callee.starts_with("@llvm.mem")) {
      probe_copy(*call);
    } else if (is_own_ && !call->callee.starts_with("@llvm.")) {
      const Action action = is_unseen_code(*call) ? Action::Unseen : Action::None;
      out_.tell("call", out_.add_point({.action = action}), {});
    }
    keep(in);
  }

  void probe_copy(const Signature& call) {
    const auto& operands = call.operands;
    if (operands.size() < 3 || !operands[0].is_pointer()) return;
    const bool has_source = operands[1].is_pointer();
    out_.tell("copy", out_.add_point({}, facts_.source_name_of(operands[1].value)),
              {out_.as_word(operands[0]), mark_of(operands[0].value),
               has_source ? out_.as_word(operands[1]) : "0", mark_of(operands[1].value),
               out_.as_word(operands[2])});
  }

  // An invoke's result can be used only in the block that it returns to.
  void after(const Instruction& in, std::function<void()> follow) {
    if (in.opcode == "call") return follow();
    const Text ways = in.code.substr(in.code.rfind("to label "));
    after_invokes_[llvm::names_in(ways, '%')[0].substr(1)] = std::move(follow);
  }

  void call_copy(const Instruction& in, const Signature& call, const Function& callee) {
    if (is_own_) {
      out_.store_word(std::to_string(out_.add_point({}, callee.name)),
                      out_.in_frame(out_.frame, offsetof(Frame, call)));
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(call.operands.size(), Frame::kMostArguments);
         ++i) {
      if (callee.role == Role::Own && callee.signature.operands[i].value != "%this")
        out_.store_word(mark_of(call.operands[i].value),
                        out_.in_frame(out_.frame, argument_offset(i)));
    }
    keep_as(
        in.result,
        fmt::format("{} {} {}({}{}{} {}) {}", in.opcode, call.returns, callee.copy_symbol(),
                    call.list, call.list.empty() ? "" : ", ", module_.word_pointer(), out_.frame,
                    in.opcode == "invoke" ? in.code.substr(in.code.rfind("to label ")) : ""));
    if (in.result.empty() || !is_own_ || callee.role != Role::Own) return;
    after(in, [this, result = in.result] {
      set_mark(result, out_.load_word(out_.in_frame(out_.frame, offsetof(Frame, result))));
    });
  }

  void call_api(const Instruction& in, const Signature& call, const Function& callee) {
    std::vector<std::pair<std::size_t, Point>> probed;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const auto point = probe_for_argument(callee, i);
      if (point && (call.operands[i].is_local() || point->action == Action::Repeats))
        probed.emplace_back(i, *point);
    }
    const bool uses = uses_arguments(callee);
    const auto filled = filled_parameter(callee);
    // Site::here and its like, which make up half of all calls.
    if (!uses && probed.empty() && !filled) return keep(in);
    out_.tell("call", out_.add_point({}, callee.name), {});
    for (const auto& [i, point] : probed) {
      const Operand& argument = call.operands[i];
      const Text name = llvm::bare(callee.signature.operands[i].value);
      out_.tell("argument", out_.add_point(point, name.substr(0, name.find('.'))),
                {out_.as_word(argument), mark_of(argument.value)});
    }
    keep(in);
    const bool points_in = points_into_tensor(callee);
    if (points_in || filled) {
      const Operand object = call.operands[0];
      // A struct that is returned in memory has more than these.
      const std::uint32_t bytes =
          object.has("sret(") ? 16 : llvm::number_after(object.text, "dereferenceable(");
      const Point point{.bytes = bytes,
                        .action = points_in ? Action::PointsIntoTensor : Action::Carry};
      after(in, [this, point, object, points_in, result = in.result] {
        const std::string mark = out_.ask("result", out_.add_point(point), {out_.as_word(object)});
        if (points_in) set_mark(result, mark);
      });
    } else if (!uses && !in.result.empty()) {
      after(in, [this, result = in.result] {
        set_mark(result, out_.load_word(out_.in_frame(out_.frame, offsetof(Frame, result))));
      });
    }
  }

  const Module& module_;
  const Function& function_;
  const bool is_own_;
  const std::vector<Text> statements_;
  const BodyFacts facts_;
  BodyWriter out_;
  Text block_;
  std::map<Text, std::string> marks_;  // by value
  std::map<Text, std::string> cells_;  // where a plain variable's mark is, by its address
  std::map<Text, std::function<void()>> after_invokes_;  // by label
};

}  // namespace

CopiedBody copy_body(const Module& module, const Function& function, std::uint32_t scope) {
  return Copier(module, function, scope).copy();
}

}  // namespace hostcore::tools::probing
