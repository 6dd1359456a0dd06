#pragma once

// A REG_OP prototype describes an operator to the graph compiler, and the OpDef says the same to
// hostcore. So it compiles to nothing, and the shape inference beside it can be used.

#include "graph/types.h"

namespace hostcore {
namespace project {
struct Prototype {
  constexpr Prototype line() const { return {}; }
};
}  // namespace project
}  // namespace hostcore

#define REG_OP(op)                                                    \
  __attribute__((unused)) constexpr auto hostcore_prototype_of_##op = \
      ::hostcore::project::Prototype()
#define INPUT(...) line()
#define OPTIONAL_INPUT(...) line()
#define DYNAMIC_INPUT(...) line()
#define OUTPUT(...) line()
#define DYNAMIC_OUTPUT(...) line()
#define ATTR(...) line()
#define REQUIRED_ATTR(...) line()
#define DATATYPE(...) line()
#define OP_END_FACTORY_REG(op) line();
