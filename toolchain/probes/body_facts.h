#pragma once

#include <map>
#include <set>

#include "probes/module.h"

namespace hostcore::tools::probing {

// What one look through a function's instructions tells, before any is rewritten.
class BodyFacts {
 public:
  explicit BodyFacts(const std::vector<Text>& statements);

  // It only tells the optimiser or the debugger something.
  static bool is_annotation(Text statement);

  const std::vector<llvm::Instruction>& instructions() const { return instructions_; }
  // Null for a parameter or a constant.
  const llvm::Instruction* definition_of(Text value) const;
  const llvm::Instruction* first_user_of(Text value) const;
  std::vector<const llvm::Instruction*> users_of(Text value) const;
  // A scalar variable whose address is never taken, so that its mark can be a variable beside it.
  bool is_plain_variable(Text pointer) const { return plain_variables_.contains(pointer); }
  // Whether the function shifts a value of this type down by `bits`, as one that splits words does.
  bool takes_upper_part(Text type, int bits) const { return shifts_.contains({type, bits}); }
  // Whether the pointer is to a member of an Ascend C parameter struct.
  bool is_api_member(Text pointer) const;
  // Whether it is into one of the Sites that API calls are given, which are most of all
  // temporaries.
  bool is_in_site(Text pointer) const;
  // Of the variable or member that the pointer leads to; empty if it has none.
  Text source_name_of(Text pointer) const;

 private:
  void find_plain_variables();
  const llvm::Instruction* base_of(const llvm::Instruction& address) const;

  std::vector<llvm::Instruction> instructions_;
  std::map<Text, std::size_t> definitions_;
  std::multimap<Text, std::size_t> users_;
  std::set<Text> plain_variables_;
  std::set<std::pair<Text, int>> shifts_;
};

}  // namespace hostcore::tools::probing
