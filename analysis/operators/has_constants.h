#pragma once

#include "operators/operator.h"
#include "project/constants.h"

namespace hostcore::tools {

// An operator whose sources have constants that Choice::macros can change.
class HasConstants {
 public:
  virtual ConstantUse constant(const std::string& name, const Chip& chip) const = 0;

 protected:
  ~HasConstants() = default;
};

inline ConstantUse constant_of(const Operator& op, const std::string& name, const Chip& chip) {
  const auto* owner = dynamic_cast<const HasConstants*>(&op);
  return owner != nullptr ? owner->constant(name, chip) : ConstantUse{};
}

}  // namespace hostcore::tools
