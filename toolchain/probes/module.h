#pragma once

#include <map>
#include <string>

#include "compiler/llvm_text.h"
#include "probes/llvm_syntax.h"

namespace hostcore::tools::probing {

using llvm::Text;

// How the probed variant treats a function.
enum class Role : std::uint8_t {
  Own,      // the kernel's: copied, with probes on all that it does
  Library,  // std::, half, or an API function that calls back: copied, with probes on its accesses
  Api,      // not copied; its arguments are looked at
};

struct Function {
  llvm::Signature signature;
  Text header;
  Text body;
  Text name;  // as in the source, without scope or template arguments
  Role role = Role::Api;
  bool is_entry = false;
  bool is_reached = false;  // from an entry
  bool is_pointed_to = false;

  bool is_copied() const { return is_reached && role != Role::Api; }
  // The copy, which takes its caller's Frame last; and a stand-in that takes no more arguments.
  std::string copy_symbol() const;
  std::string stand_in_symbol() const;
};

// One pass's unoptimised code, sorted into the kernel's own and the rest. It borrows the text.
class Module {
 public:
  // `files` are the sources as the preprocessor spelt them.
  Module(Text text, const std::vector<std::string>& files);

  const std::map<Text, Function>& functions() const { return functions_; }
  // Null unless the module defines it. The name has its @.
  const Function* find(Text symbol) const;
  // The file is spelt as __FILE__ is, so that it agrees with the API calls beside it.
  LlvmText::Place place_of(Text line) const;

  const LlvmText& parsed() const { return parsed_; }
  // The line that defines metadata node or attribute group `number`.
  Text node(std::uint32_t number) const;
  const std::map<std::uint32_t, Text>& attribute_groups() const { return attribute_groups_; }
  // Above every number that the module uses for either.
  std::uint32_t first_free_number() const { return first_free_number_; }
  // How this clang spells a pointer to i64.
  Text word_pointer() const { return word_pointer_; }

 private:
  Role role_of(const Function& function);
  std::vector<Function*> named_in(Text text);
  void follow_entries();

  const LlvmText parsed_;
  std::map<Text, Function> functions_;
  std::map<std::string, std::string> spellings_;  // by absolute path
  std::map<std::string, Role> roles_;             // likewise
  std::map<std::uint32_t, Text> subprograms_;
  std::map<std::uint32_t, Text> attribute_groups_;
  std::uint32_t first_free_number_ = 0;
  Text word_pointer_ = "i64*";
};

}  // namespace hostcore::tools::probing
