#pragma once

#include "register/op_def.h"
#include "register/op_impl_registry.h"

// The constructor runs when the package is loaded, after every static initialiser.
#define OP_ADD(Class, ...)                                                   \
  __attribute__((unused)) static const bool hostcore_definition_of_##Class = \
      (::hostcore::project::this_package().definitions.push_back(            \
           [] { return Class(#Class).hostcore_definition(); }),              \
       true);
