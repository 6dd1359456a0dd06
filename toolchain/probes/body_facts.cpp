#include "probes/body_facts.h"

#include <algorithm>

#include "compiler/process.h"

namespace hostcore::tools::probing {

using llvm::Instruction;
using llvm::Operand;

BodyFacts::BodyFacts(const std::vector<Text>& statements) {
  for (const Text statement : statements) {
    if (llvm::is_label(statement) || is_annotation(statement)) continue;
    const Instruction& instruction = instructions_.emplace_back(statement);
    if (!instruction.result.empty()) definitions_[instruction.result] = instructions_.size() - 1;
    for (const Text name : llvm::names_in(instruction.code, '%'))
      users_.emplace(name, instructions_.size() - 1);
    if (instruction.opcode == "lshr" || instruction.opcode == "ashr")
      shifts_.emplace(Operand(instruction.parts[0]).type,
                      llvm::number_after(instruction.parts[1], ""));
  }
  find_plain_variables();
}

bool BodyFacts::is_annotation(Text statement) {
  return statement.starts_with("  call void @llvm.lifetime.") ||
         statement.starts_with("  call void @llvm.dbg.");
}

void BodyFacts::find_plain_variables() {
  for (const Instruction& variable : instructions_) {
    if (variable.opcode != "alloca" || Operand(variable.parts[0]).scalar_bytes() == 0) continue;
    const auto [first, last] = users_.equal_range(variable.result);
    const bool is_plain = std::all_of(first, last, [&](const auto& entry) {
      const Instruction& user = instructions_[entry.second];
      // What is left of an annotation is a cast that nothing uses.
      return user.opcode == "load" || (user.opcode == "bitcast" && !users_.contains(user.result)) ||
             (user.opcode == "store" && Operand(user.parts[0]).value != variable.result);
    });
    if (is_plain) plain_variables_.insert(variable.result);
  }
}

const Instruction* BodyFacts::definition_of(Text value) const {
  const auto found = definitions_.find(value);
  return found != definitions_.end() ? &instructions_[found->second] : nullptr;
}

const Instruction* BodyFacts::first_user_of(Text value) const {
  const auto [first, last] = users_.equal_range(value);
  return first != last ? &instructions_[first->second] : nullptr;
}

std::vector<const Instruction*> BodyFacts::users_of(Text value) const {
  std::vector<const Instruction*> users;
  for (auto [user, end] = users_.equal_range(value); user != end; ++user)
    users.push_back(&instructions_[user->second]);
  return users;
}

const Instruction* BodyFacts::base_of(const Instruction& address) const {
  if (address.opcode == "getelementptr") return definition_of(Operand(address.parts[1]).value);
  if (address.opcode != "bitcast") return nullptr;
  return definition_of(Operand(address.parts[0].substr(0, address.parts[0].rfind(" to "))).value);
}

bool BodyFacts::is_api_member(Text pointer) const {
  const Instruction* address = definition_of(pointer);
  // A member of a union is a cast away.
  if (address != nullptr && address->opcode == "bitcast") address = base_of(*address);
  return address != nullptr && address->opcode == "getelementptr" &&
         holds(address->parts[0], "struct.AscendC::") && holds(address->parts[0], "Params");
}

bool BodyFacts::is_in_site(Text pointer) const {
  const Instruction* step = definition_of(pointer);
  while (step != nullptr && step->opcode != "alloca") step = base_of(*step);
  return step != nullptr && holds(step->parts[0], "hostcore::detail::Site\"");
}

Text BodyFacts::source_name_of(Text pointer) const {
  for (const Instruction* step = definition_of(pointer); step != nullptr; step = base_of(*step)) {
    const Text name = llvm::bare(step->result);
    const Text stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (stem.empty() || stem.starts_with("array") || stem == "call" || holds(stem, ".")) continue;
    // Clang numbers the second use of a name.
    return definitions_.contains(step->result.substr(0, stem.size() + 1)) ? stem : name;
  }
  return "";
}

}  // namespace hostcore::tools::probing
