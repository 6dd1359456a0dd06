#pragma once

#include <string_view>
#include <vector>

#include "compiler/tokens.h"

namespace hostcore::tools {

// A source's declarations at namespace scope, and which of them each one can reach. It goes by
// names alone, so it takes all overloads of a name, and all members of a class, to be reached
// together.
class Outline {
 public:
  using Index = Tokens::Index;

  struct Declaration {
    Index begin;
    Index end;
    std::vector<std::string_view> names;
  };

  explicit Outline(const Tokens& tokens);

  const std::vector<Declaration>& declarations() const { return declarations_; }
  // For each declaration, whether those that hold the tokens at `roots` name it, at any remove.
  std::vector<bool> reached_from(const std::vector<Index>& roots) const;

 private:
  const Tokens& tokens_;
  std::vector<Declaration> declarations_;
};

// Where the names of the variables declared from `begin` on are. None for a function or a type.
std::vector<Tokens::Index> declared_variables(const Tokens& tokens, Tokens::Index begin);

}  // namespace hostcore::tools
