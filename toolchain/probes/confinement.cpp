#include "probes/confinement.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "compiler/process.h"
#include "probes/body_facts.h"

namespace hostcore::tools::probing {
namespace {

using llvm::Instruction;
using llvm::Operand;
using llvm::Signature;

bool is_c_maths(Text symbol) {
  constexpr Text kNames[] = {"ceil", "cos",  "erf",   "exp", "floor", "fmod", "log",  "nearbyint",
                             "pow",  "rint", "round", "sin", "sqrt",  "tanh", "trunc"};
  return std::ranges::any_of(kNames, [&](Text name) {
    return symbol == "@" + std::string(name) || symbol == "@" + std::string(name) + "f";
  });
}

// Of the functions that the module only declares, those that store to no GM behind the library's
// back.
bool is_harmless(const Signature& call) {
  return starts_with_any(call.callee, {"@_ZN8hostcore6detail", "@__ubsan_", "@__cxa_", "@_ZSt9term",
                                       "@llvm.lifetime", "@llvm.dbg", "@llvm.invariant"}) ||
         is_c_maths(call.callee) ||
         (call.callee.starts_with("@llvm.") &&
          std::ranges::none_of(call.operands, &Operand::is_pointer));
}

// Pipes, queues and tensors are never in GM. Clang numbers the instances of a template.
bool is_handle(Text type) {
  constexpr Text kStart = "%\"class.AscendC::";
  constexpr Text kNames[] = {"TPipe",    "TQue",        "TQueBind",    "TBuf",
                             "TBufPool", "LocalTensor", "GlobalTensor"};
  if (!type.starts_with(kStart) || type.ends_with('*')) return false;
  type.remove_prefix(kStart.size());
  return std::ranges::count(kNames, type.substr(0, type.find_first_of(".\""))) != 0;
}

// SetValue stores only where the library has allowed it, and pass_on goes to this entry in another
// pass, which has a proof of its own.
bool is_exempt(const Function& function) {
  return starts_with_any(function.signature.callee, {"@_ZN8hostcore6detail16store_as_allowed",
                                                     "@_ZN8hostcore6detail7pass_on"});
}

std::optional<Signature> call_of(const Instruction& instruction) {
  const Text text = instruction.code.substr(instruction.code.find(instruction.opcode));
  return Signature::parse(text.substr(instruction.opcode.size()));
}

bool is_call(const Instruction& instruction) {
  return starts_with_any(instruction.opcode, {"call", "invoke", "tail", "musttail", "notail"});
}

}  // namespace

// Follows the pointers of one function.
class Confinement::Tracer {
 public:
  Tracer(Confinement& owner, const Function& function)
      : owner_(owner), function_(function), facts_(llvm::statements_of(function.body)) {}

  Summary summarise() {
    Summary summary;
    for (const Instruction& instruction : facts_.instructions()) {
      // A volatile or atomic load may be a poll, in which the core would never give up its views.
      if (instruction.opcode == "store" ||
          (instruction.opcode == "load" && !instruction.flags.empty())) {
        summary.stored |= trace(Operand(before_ordering(instruction.parts[1])));
      } else if (starts_with_any(instruction.opcode, {"atomicrmw", "cmpxchg", "va_arg"})) {
        summary.stored.anywhere = true;
      } else if (is_call(instruction)) {
        summary.stored |= stored_by(instruction);
      } else if (instruction.opcode == "ret" && Operand(instruction.parts[0]).is_pointer()) {
        summary.returned |= trace(Operand(instruction.parts[0]));
      }
      summary.stored.anywhere |= hands_out_unconfined_function(instruction);
      if (summary.stored.anywhere) break;
    }
    return summary;
  }

 private:
  static constexpr Targets kAnywhere{.anywhere = true};

  static Text before_ordering(Text operand) {
    for (const Text word : {" monotonic", " acquire", " release", " seq_cst", " unordered"})
      operand = operand.substr(0, operand.find(word));
    return operand;
  }

  // The library may call it with any arguments.
  bool hands_out_unconfined_function(const Instruction& instruction) {
    return std::ranges::any_of(llvm::names_in(instruction.code, '@'), [&](Text name) {
      const Function* named = owner_.module_.find(name);
      return named != nullptr && *name.end() != '(' && !owner_.is_confined(*named);
    });
  }

  Targets stored_by(const Instruction& instruction) {
    if (holds(instruction.code, " asm sideeffect \"\"")) return {};
    const auto call = call_of(instruction);
    if (!call) return kAnywhere;
    if (const Function* callee = owner_.module_.find(call->callee))
      return at_call(*call, owner_.summary_of(*callee).stored);
    if (call->callee.starts_with("@llvm.mem")) return trace(call->operands[0]);
    return is_harmless(*call) ? Targets{} : kAnywhere;
  }

  Targets at_call(const Signature& call, Targets in_callee) {
    Targets targets{.anywhere = in_callee.anywhere};
    for (std::size_t i = 0; i < std::min<std::size_t>(call.operands.size(), 64); ++i) {
      if ((in_callee.parameters >> i & 1) != 0) targets |= trace(call.operands[i]);
    }
    return targets;
  }

  Targets trace(const Operand& pointer) {
    if (!pointer.is_local())
      return holds(pointer.text, "@") || pointer.value == "null" ? Targets{} : kAnywhere;
    // A loop's pointer comes back to itself, which adds nothing.
    if (!tracing_.insert(pointer.value).second) return {};
    const Instruction* source = facts_.definition_of(pointer.value);
    const Targets targets = source != nullptr ? trace(*source) : parameter(pointer.value);
    tracing_.erase(pointer.value);
    return targets;
  }

  Targets parameter(Text name) const {
    const auto& all = function_.signature.operands;
    const auto index = std::ranges::find(all, name, &Operand::value) - all.begin();
    return index < std::min<std::ptrdiff_t>(std::ssize(all), 64)
               ? Targets{.parameters = std::uint64_t{1} << index}
               : kAnywhere;
  }

  Targets trace(const Instruction& source) {
    const auto& parts = source.parts;
    if (source.opcode == "alloca") return {};
    if (source.opcode == "getelementptr")
      return is_handle(parts[0]) ? Targets{} : trace(Operand(parts[1]));
    if (source.opcode == "bitcast")
      return trace(Operand(parts[0].substr(0, parts[0].rfind(" to "))));
    if (source.opcode == "select") return trace(Operand(parts[1])) |= trace(Operand(parts[2]));
    if (source.opcode == "load") return values_of(Operand(parts[1]).value);
    if (source.opcode == "phi") return incoming(source);
    const auto call = is_call(source) ? call_of(source) : std::nullopt;
    const Function* callee = call ? owner_.module_.find(call->callee) : nullptr;
    return callee != nullptr ? at_call(*call, owner_.summary_of(*callee).returned) : kAnywhere;
  }

  Targets incoming(const Instruction& phi) {
    Targets targets;
    for (const Text part : phi.parts) {
      const Text pair = part.substr(part.rfind("[ ") + 2);
      targets |= trace(Operand("ptr", pair.substr(0, pair.find(','))));
    }
    return targets;
  }

  // Of all that is ever stored in the variable.
  Targets values_of(Text variable) {
    if (!facts_.is_plain_variable(variable)) return kAnywhere;
    if (!tracing_.insert(variable).second) return {};
    Targets targets;
    for (const Instruction* user : facts_.users_of(variable)) {
      if (user->opcode == "store") targets |= trace(Operand(user->parts[0]));
    }
    tracing_.erase(variable);
    return targets;
  }

  Confinement& owner_;
  const Function& function_;
  const BodyFacts facts_;
  std::set<Text> tracing_;
};

Confinement::Summary Confinement::summary_of(const Function& function) {
  if (is_exempt(function)) return {};
  // A function that comes back to itself finds this.
  const auto [known, is_new] =
      summaries_.try_emplace(&function, Summary{{.anywhere = true}, {.anywhere = true}});
  if (!is_new) return known->second;
  Summary summary = Tracer(*this, function).summarise();
  summary.returned.anywhere |= summary.stored.anywhere;
  return known->second = summary;
}

bool Confinement::is_confined(const Function& entry) {
  Targets stored = summary_of(entry).stored;
  // A struct that is passed by value is the function's own copy.
  const auto& parameters = entry.signature.operands;
  for (std::size_t i = 0; i < std::min<std::size_t>(parameters.size(), 64); ++i) {
    if (parameters[i].has(" byval(")) stored.parameters &= ~(std::uint64_t{1} << i);
  }
  return !stored.anywhere && stored.parameters == 0;
}

}  // namespace hostcore::tools::probing
